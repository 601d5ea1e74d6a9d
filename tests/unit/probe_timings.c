/* The probe's calibration, on made-up timings. */
#include "vmm-user/probe_timings.h"
#include "tests/unit/unit.h"

#define SAMPLES 100

static uint32_t hits[SAMPLES], misses[SAMPLES];

static void fill(uint32_t hit, uint32_t miss)
{
    for (size_t i = 0; i < SAMPLES; i++) {
        hits[i] = hit;
        misses[i] = miss;
    }
}

static struct calibration calibrate(void)
{
    return calibration_of(hits, misses, SAMPLES);
}

TEST(the_median_ignores_order_and_outliers)
{
    uint32_t samples[] = {UINT32_MAX, 7, 0, 9, 8};

    assert_int_equal(median_of(samples, COUNT_OF(samples)), 8);
    assert_int_equal(median_of(samples, 0), 0);
}

TEST(the_threshold_lies_midway_despite_an_interrupt)
{
    fill(100, 400);
    hits[3] = 2000000;
    struct calibration result = calibrate();

    assert_true(result.usable);
    assert_int_equal(result.hit, 100);
    assert_int_equal(result.miss, 400);
    assert_int_equal(result.threshold, 250);
    assert_int_equal(result.errors, 1);
}

TEST(a_miss_must_be_clearly_slower)
{
    static const struct {
        uint32_t hit, miss;
        bool usable;
    } cases[] = {
        {0, 0, false},     {9, 9, false},    {400, 100, false},
        {100, 119, false}, {100, 120, true}, {UINT32_MAX, UINT32_MAX, false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fill(cases[i].hit, cases[i].miss);
        assert_int_equal(calibrate().usable, cases[i].usable);
    }
}

TEST(more_than_one_wrong_sample_in_twenty_is_too_noisy)
{
    for (size_t wrong = 10; wrong <= 11; wrong++) {
        fill(100, 400);
        for (size_t i = 0; i < wrong; i++)
            misses[i] = 100;
        assert_int_equal(calibrate().usable, wrong == 10);
    }
}

TEST(no_samples_calibrate_nothing)
{
    assert_false(calibration_of(hits, misses, 0).usable);
}
