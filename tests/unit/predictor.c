/* The table by history takes short cuts, and must still be exactly least-recently-used. */
#include "lab/analysis/predictor.h"
#include "tests/unit/unit.h"

#define STEPS   20000
#define ADDRESS 0x401230

/* The plainest table there is: every entry has the time of its last use. */
static struct {
    uint64_t key, target, used_at;
} reference[HISTORY_TABLE_WAYS];

static struct predictor predictor;
static uint64_t now;
static uint64_t random_state = 1;

static uint64_t random_below(uint64_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (random_state >> 32) % limit;
}

static uint64_t reference_exchange(uint64_t key, uint64_t target)
{
    uint64_t old = NO_PREDICTION;
    size_t chosen = 0;

    for (size_t i = 0; i < HISTORY_TABLE_WAYS && old == NO_PREDICTION; i++) {
        if (reference[i].used_at != 0 && reference[i].key == key)
            old = reference[i].target;
        if (old != NO_PREDICTION || reference[i].used_at < reference[chosen].used_at)
            chosen = i;
    }
    reference[chosen].key = key;
    reference[chosen].target = target;
    reference[chosen].used_at = ++now;
    return old;
}

/*
 * One branch under the given history, with a target that is never used again. The table by address
 * is emptied first, so any prediction is the other one's. Returns whether there was one.
 */
static bool step(uint64_t history)
{
    const struct branch branch = {BRANCH_INDIRECT_JUMP, 1, ADDRESS, 0x500000 + now};

    memset(predictor.by_address_used, 0, sizeof(predictor.by_address_used));
    memset(predictor.history.words, 0, sizeof(predictor.history.words));
    predictor.history.words[0] = history;

    uint64_t expected = reference_exchange(history, branch.to);
    assert_int_equal(predictor_run(&predictor, MODE_HOST_KERNEL, &branch), expected);
    return expected != NO_PREDICTION;
}

static void start(void)
{
    predictor_init(&predictor, &cpu_profiles[0].predictor);
    memset(reference, 0, sizeof(reference));
}

TEST(random_streams_predict_as_the_reference_does)
{
    static const uint64_t populations[] = {
        2, HISTORY_TABLE_WAYS, HISTORY_TABLE_WAYS + 1, 100, 500, 5000,
    };

    for (size_t i = 0; i < COUNT_OF(populations); i++) {
        size_t hits = 0;
        start();
        for (size_t count = 0; count < STEPS; count++)
            hits += step(random_below(populations[i]));
        assert_in_range(hits, 1, STEPS - 1);
    }
}

TEST(and_so_they_do_across_barriers)
{
    start();
    for (size_t count = 0; count < STEPS; count++) {
        step(random_below(100));
        if (random_below(200) == 0) {
            predictor_barrier(&predictor);
            memset(reference, 0, sizeof(reference));
        }
    }
}

TEST(a_cycle_hits_if_it_fits_and_never_if_it_is_one_longer)
{
    for (size_t length = HISTORY_TABLE_WAYS; length <= HISTORY_TABLE_WAYS + 1; length++) {
        start();
        for (size_t count = 0; count < 4 * length; count++)
            assert_int_equal(step(count % length), count >= length && length == HISTORY_TABLE_WAYS);
    }
}
