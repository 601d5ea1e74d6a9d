#include "vmm-user/victim_measurement.h"

#include "lib/policy/trainings.h"
#include "vmm-user/calls.h"
#include "vmm-user/probe.h"

#define MAX_TIMINGS 256

static struct measurement {
    uint32_t training;
    struct calibration calibration;

    bool has_reading; /* it is taken before the guest tells the bit, so the bit cannot sway it */
    struct probe_reading reading;
    uint64_t rounds[2];     /* by bit */
    uint64_t reached[2][2]; /* by marker, then by bit */

    uint64_t laps;
    uint64_t timing_start;
    size_t timing_count;
    uint32_t timings[MAX_TIMINGS];
} current;

bool measurement_running;

void measurement_start(uint32_t training)
{
    measurement_running =
        training < LAB_TRAINING_COUNT && (trainings[training].architectures & ON_X86);
    if (measurement_running)
        current = (struct measurement){.training = training, .calibration = probe_calibrate()};
}

/* Any other request really runs a marker, so its line says nothing about prediction. */
void measurement_after_request(bool neutral)
{
    if (neutral)
        current.reading = probe_read();
    current.has_reading = neutral;
}

void measurement_reveal(bool bit)
{
    if (!current.has_reading)
        return;
    current.has_reading = false;
    current.rounds[bit]++;
    for (size_t marker = 0; marker < COUNT_OF(current.reached); marker++)
        current.reached[marker][bit] +=
            current.reading.ticks[marker] < current.calibration.threshold;
}

/* From one lap to the next lies one whole trip: to the guest, and back through the flush. */
void measurement_lap(void)
{
    if (current.laps++ % LAPS_PER_TIMING != 0)
        return;
    uint64_t now = probe_ticks();
    uint64_t ticks = (now - current.timing_start) / LAPS_PER_TIMING;

    if (current.laps > 1 && current.timing_count < MAX_TIMINGS)
        current.timings[current.timing_count++] = (uint32_t)MIN(ticks, UINT32_MAX);
    current.timing_start = now;
}

void measurement_finish(void)
{
    const struct calibration *calibration = &current.calibration;

    if (!measurement_running)
        return;
    measurement_running = false;
    vmm_log(LAB_LOG_MEASURED "training=%s calibrated=%u hit=%u miss=%u threshold=%u errors=%u "
                             "rounds0=%lu rounds1=%lu t0_bit0=%lu t0_bit1=%lu t1_bit0=%lu "
                             "t1_bit1=%lu round_trip=%u",
            trainings[current.training].name, calibration->usable, calibration->hit,
            calibration->miss, calibration->threshold, calibration->errors, current.rounds[0],
            current.rounds[1], current.reached[0][0], current.reached[0][1], current.reached[1][0],
            current.reached[1][1], median_of(current.timings, current.timing_count));
}
