/* Reading measurements out of a boot's log. */
#include "lib/measure/runs.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define SCENARIO(defence)   "@scenario defence=" defence " profile=none clear=1-2 ram=3-4\n"
#define HEAD(training)      "airlock: vmm: measurement training=" training " calibrated=1 "
#define TIMES               "hit=100 miss=400 threshold=250 errors=0 "
#define COUNTS              "rounds0=50 rounds1=60 t0_bit0=1 t0_bit1=2 t1_bit0=3 t1_bit1=4 "
#define RUN(training, trip) HEAD(training) TIMES COUNTS "round_trip=" trip "\n"
#define STOP                "@stop 0 0 the guest exited\n"

static struct runs runs;

/* From a copy with no NUL, so that the sanitiser sees any read past the end. */
static size_t parse_part(const char *text, size_t size)
{
    char *copy = malloc(MAX(size, 1));

    assert_non_null(copy);
    memcpy(copy, text, size);
    runs_parse(&runs, copy, size);
    free(copy);

    size_t count = runs.control.present;
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        for (size_t defence = 0; defence < DEFENCE_COUNT; defence++)
            count += runs.trained[training][defence].present;
    }
    return count;
}

static size_t parse(const char *text)
{
    return parse_part(text, strlen(text));
}

TEST(runs_are_filed_by_training_and_defence)
{
    assert_int_equal(parse("airlock: Airlock on GenuineIntel\n" SCENARIO("none") RUN("none", "7")
                               STOP SCENARIO("bhb-long") RUN("history", "900") STOP "@done\n"),
                     2);
    const struct run *run = &runs.trained[LAB_TRAINING_HISTORY][DEFENCE_BHB_LONG];

    assert_int_equal(runs.control.round_trip, 7);
    assert_true(run->calibrated);
    assert_int_equal(run->threshold, 250);
    assert_int_equal(run->rounds[0], 50);
    assert_int_equal(run->rounds[1], 60);
    assert_memory_equal(run->reached, ((uint64_t[]){1, 2, 3, 4}), sizeof(run->reached));
    assert_int_equal(run->round_trip, 900);
}

TEST(a_serial_log_with_carriage_returns_reads_alike)
{
    assert_int_equal(parse("@scenario defence=ibpb\r\n" RUN("target", "900\r")), 1);
    assert_int_equal(runs.trained[LAB_TRAINING_TARGET][DEFENCE_IBPB].round_trip, 900);
}

TEST(a_failed_calibration_is_kept)
{
    parse(SCENARIO("none") "airlock: vmm: measurement training=none calibrated=0 " TIMES COUNTS
                           "round_trip=1\n");
    assert_true(runs.control.present);
    assert_false(runs.control.calibrated);
}

TEST(a_refused_ibpb_is_not_an_ibpb_run)
{
    assert_int_equal(parse(SCENARIO("none") RUN("target", "1") STOP
                           "airlock: IBPB was chosen, but this CPU refuses it\n" SCENARIO("none")
                               RUN("target", "2") STOP),
                     1);
    assert_int_equal(runs.trained[LAB_TRAINING_TARGET][DEFENCE_NONE].round_trip, 1);
}

TEST(damaged_and_misplaced_lines_are_passed_over)
{
    static const char *const logs[] = {
        RUN("target", "1"),
        SCENARIO("none") STOP RUN("target", "1"),
        SCENARIO("bhb") RUN("target", "1"),
        SCENARIO("ibpb2") RUN("target", "1"),
        SCENARIO("ibpb") RUN("none", "1"),
        SCENARIO("none") RUN("bse", "1"),
        SCENARIO("none") "airlock: vmm: " RUN("target", "1"),
        SCENARIO("none") RUN("target", ""),
        SCENARIO("none") RUN("target", "-1"),
        SCENARIO("none") RUN("target", "18446744073709551617"),
        SCENARIO("none") HEAD("target") COUNTS "round_trip=1\n",
        SCENARIO("none") HEAD("target") TIMES COUNTS "t1_bit1=61 round_trip=1\n",
    };

    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        if (parse(logs[i]) != 0)
            fail_msg("a run was found in: %s", logs[i]);
    }
}

TEST(a_log_cut_anywhere_gives_no_partial_run)
{
    static const char text[] = SCENARIO("none") RUN("target", "1234");

    for (size_t size = 0; size < strlen(text); size++)
        assert_int_equal(parse_part(text, size), 0);
    assert_int_equal(parse(text), 1);
}
