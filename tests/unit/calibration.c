/* The search for the history's depth, on made-up CPUs that stand in for native.c. */
#include "lab/measure/calibration.h"
#include "tests/unit/unit.h"

#include <string.h>

#define OWN    6
#define ROUNDS 500 /* with each bit */

static struct fake {
    uint32_t depth;
    uint32_t fades;         /* lengths before the depth, at which only a little control is left */
    uint32_t steers_again;  /* from this length on, or 0 */
    uint32_t spoilt_in_100; /* runs in which the load hides the signal, or the timer */
    uint32_t flukes;        /* the next so many runs with a clear are steered by chance */
    bool no_timer, prefetches;
} cpu;

static uint64_t random_state;

static uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 32) % limit);
}

uint32_t native_path(struct stand_in stand_in)
{
    assert_true(stand_in.padding <= PADDING_LINKS);
    return stand_in.bhb_outer == 0
               ? 3
               : OWN + stand_in.padding + bhb_branches(stand_in.bhb_outer, stand_in.bhb_inner);
}

struct run native_run(uint32_t training, struct stand_in stand_in)
{
    uint32_t path = native_path(stand_in);
    bool spoilt = random_below(100) < cpu.spoilt_in_100;
    struct run run = {.present = true, .calibrated = !cpu.no_timer, .rounds = {ROUNDS, ROUNDS}};
    bool fluke = stand_in.bhb_outer != 0 && cpu.flukes > 0;
    bool steers = path < cpu.depth || (cpu.steers_again != 0 && path >= cpu.steers_again);

    cpu.flukes -= fluke;
    if (spoilt && random_below(2) == 0)
        run.calibrated = false;
    else if (training == LAB_TRAINING_NONE)
        run.reached[0][0] = cpu.prefetches ? ROUNDS : 0;
    else if (fluke || (steers && !spoilt))
        run.reached[0][0] = run.reached[1][1] = ROUNDS;
    if (training != LAB_TRAINING_NONE && path < cpu.depth && path + cpu.fades >= cpu.depth)
        run.reached[1][1] = 0; /* only T0 follows the bit, which is no verdict */
    return run;
}

static struct depth_found on(struct fake fake)
{
    cpu = fake;
    return calibrate(true);
}

TEST(each_depth_is_found_exactly)
{
    for (uint32_t depth = 21; depth <= 500; depth++) {
        struct depth_found found = on((struct fake){.depth = depth});
        uint32_t shortest = native_path(found.shortest_clear);

        assert_null(found.cause);
        assert_int_equal(found.steered_up_to, depth - 1);
        assert_int_equal(found.blocked_from, depth);
        assert_int_equal(found.own_branches, OWN);
        assert_in_range(shortest, depth, depth + 7);
    }
}

TEST(one_run_makes_no_verdict)
{
    struct stand_in clear = {.bhb_outer = 12, .bhb_inner = 7};

    cpu = (struct fake){.depth = 66, .flukes = 1};
    assert_int_equal(measure_settled(clear, true).verdict, VERDICT_BLOCKED);
    cpu.flukes = 2;
    assert_int_equal(measure_settled(clear, true).verdict, VERDICT_STEERED);
}

TEST(the_shortest_clear_for_66_is_the_short_one)
{
    struct stand_in clear = on((struct fake){.depth = 66}).shortest_clear;
    assert_int_equal(clear.bhb_outer, 5);
    assert_int_equal(clear.bhb_inner, 5);
}

TEST(a_history_shallower_than_the_shortest_sequence_gets_bounds)
{
    struct depth_found found = on((struct fake){.depth = 9});
    assert_null(found.cause);
    assert_int_equal(found.steered_up_to, 3);
    assert_int_equal(found.blocked_from, 20);
}

TEST(lengths_without_a_verdict_widen_the_interval_but_only_so_far)
{
    struct depth_found found = on((struct fake){.depth = 100, .fades = 5});
    assert_null(found.cause);
    assert_int_equal(found.steered_up_to, 94);
    assert_int_equal(found.blocked_from, 100);
    assert_non_null(on((struct fake){.depth = 100, .fades = 30}).cause);
}

TEST(a_noisy_machine_gives_the_depth_within_a_tenth_or_no_answer)
{
    unsigned answers = 0;

    for (unsigned attempt = 0; attempt < 200; attempt++) {
        struct depth_found found = on((struct fake){.depth = 100, .spoilt_in_100 = 10});

        answers += found.cause == NULL;
        assert_true(found.cause != NULL ||
                    (found.steered_up_to >= 90 && found.blocked_from <= 110));
    }
    assert_true(answers >= 150);
}

static void assert_cause(struct depth_found found, const char *part)
{
    assert_non_null(found.cause);
    assert_non_null(strstr(found.cause, part));
}

TEST(each_machine_that_cannot_be_measured_is_told_why)
{
    assert_cause(calibrate(false), "emulated");
    assert_cause(on((struct fake){.depth = 66, .no_timer = true}), "hit could not be told");
    assert_cause(on((struct fake){.depth = 66, .prefetches = true}), "untrained control");
    assert_cause(on((struct fake){.depth = 0}), "No marker ran");
    assert_cause(on((struct fake){.depth = 2000}), "No clear blocked");
    assert_cause(on((struct fake){.depth = 66, .steers_again = 130}),
                 "does not stop at one length");
}
