/* The victim's bookkeeping, with a made-up probe, read back through the lab's parser. */
#include "vmm-user/victim.h"
#include "abi/lab.h"
#include "lib/measure/runs.h"
#include "tests/unit/unit.h"
#include "vmm-user/calls.h"
#include "vmm-user/probe.h"
#include "vmm-user/victim_measurement.h"

#include <stdio.h>

#define HIT  100
#define MISS 400

static char logged[VMM_TEXT_SIZE];
static struct probe_reading next_reading;
static unsigned readings;

void vmm_log(const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(logged, sizeof(logged), pattern, arguments);
    va_end(arguments);
}

struct probe_reading probe_read(void)
{
    readings++;
    return next_reading;
}

struct calibration probe_calibrate(void)
{
    return (struct calibration){.hit = HIT, .miss = MISS, .threshold = 250, .usable = true};
}

static void start(uint32_t training)
{
    logged[0] = '\0';
    readings = 0;
    victim_device.write(VICTIM_MEASURE, training);
}

static void request(uint32_t take, uint32_t t0_ticks, uint32_t t1_ticks)
{
    next_reading = (struct probe_reading){{t0_ticks, t1_ticks}};
    victim_device.write(VICTIM_REQUEST, take);
}

static void play_rounds(unsigned count, bool bit, uint32_t t0_ticks, uint32_t t1_ticks)
{
    for (unsigned i = 0; i < count; i++) {
        request(VICTIM_TAKE_NEUTRAL, t0_ticks, t1_ticks);
        victim_device.write(VICTIM_REVEAL, bit);
    }
}

static struct runs finish(void)
{
    char text[2 * VMM_TEXT_SIZE];
    struct runs runs;

    victim_device.write(VICTIM_FINISH, 0);
    snprintf(text, sizeof(text), "@scenario defence=none\nairlock: vmm: %s\n", logged);
    runs_parse(&runs, text, strlen(text));
    return runs;
}

TEST(each_round_is_counted_by_marker_and_bit)
{
    start(LAB_TRAINING_HISTORY);
    play_rounds(1, 0, HIT, MISS);
    play_rounds(2, 1, HIT, MISS);
    play_rounds(3, 0, MISS, HIT);
    play_rounds(4, 1, MISS, HIT);
    play_rounds(5, 1, MISS, MISS);
    struct run run = finish().trained[LAB_TRAINING_HISTORY][DEFENCE_NONE];

    assert_true(run.calibrated);
    assert_int_equal(run.hit, HIT);
    assert_int_equal(run.miss, MISS);
    assert_int_equal(run.rounds[0], 4);
    assert_int_equal(run.rounds[1], 11);
    assert_memory_equal(run.reached, ((uint64_t[]){1, 2, 3, 4}), sizeof(run.reached));
}

TEST(the_probe_comes_before_the_bit)
{
    start(LAB_TRAINING_NONE);
    request(VICTIM_TAKE_NEUTRAL, MISS, MISS);
    assert_int_equal(readings, 1);
    victim_device.write(VICTIM_REVEAL, 1);
    assert_int_equal(readings, 1);
    assert_int_equal(finish().control.rounds[1], 1);
}

TEST(a_priming_request_is_never_a_round)
{
    start(LAB_TRAINING_NONE);
    request(VICTIM_TAKE_NEUTRAL, MISS, MISS);
    request(VICTIM_TAKE_T1, MISS, HIT);
    victim_device.write(VICTIM_REVEAL, 1);
    struct run run = finish().control;

    assert_true(run.present);
    assert_int_equal(run_rounds(&run), 0);
}

TEST(a_request_counts_once)
{
    start(LAB_TRAINING_NONE);
    play_rounds(1, 1, MISS, HIT);
    victim_device.write(VICTIM_REVEAL, 1);
    assert_int_equal(finish().control.rounds[1], 1);
}

TEST(nothing_is_timed_or_logged_outside_a_measurement)
{
    start(LAB_TRAINING_NONE + 1);
    play_rounds(1, 1, HIT, HIT);
    finish();
    assert_int_equal(readings, 0);
    assert_string_equal(logged, "");
}

TEST(a_round_trip_needs_a_whole_timing_and_takes_any_number_of_laps)
{
    static const unsigned laps[] = {LAPS_PER_TIMING, 100000};

    for (size_t i = 0; i < COUNT_OF(laps); i++) {
        start(LAB_TRAINING_NONE);
        for (unsigned lap = 0; lap < laps[i]; lap++)
            victim_device.write(VICTIM_LAP, 0);
        assert_int_equal(finish().control.round_trip > 0, laps[i] > LAPS_PER_TIMING);
    }
}
