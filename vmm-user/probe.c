#include "vmm-user/probe.h"

#define CALIBRATION_SAMPLES 256

static const uint8_t *const lines[] = {victim_line_0, victim_line_1};

static void touch(const uint8_t *line)
{
    (void)*(const volatile uint8_t *)line;
}

/* The first fence also stops a mispredicted marker, which returns here, from reading the line. */
static uint32_t time_read(const uint8_t *line)
{
    probe_fence();
    uint64_t start = probe_ticks();
    probe_fence();
    touch(line);
    probe_fence();
    uint64_t ticks = probe_ticks() - start;
    return (uint32_t)MIN(ticks, UINT32_MAX);
}

/* T1 goes first: the advantage counts that line, and no prefetch after the other may reach it. */
OUT_OF_LINE struct probe_reading probe_read(void)
{
    struct probe_reading reading;

    reading.ticks[1] = time_read(victim_line_1);
    reading.ticks[0] = time_read(victim_line_0);
    return reading;
}

/* Each sample is like a round in which one marker ran, so a prefetcher that spoils rounds shows. */
struct calibration probe_calibrate(void)
{
    uint32_t hits[CALIBRATION_SAMPLES];
    uint32_t misses[CALIBRATION_SAMPLES];

    for (size_t i = 0; i < CALIBRATION_SAMPLES; i++) {
        size_t marker = i % COUNT_OF(lines);

        probe_evict_line(victim_line_0);
        probe_evict_line(victim_line_1);
        probe_fence();
        touch(lines[marker]);
        struct probe_reading reading = probe_read();
        hits[i] = reading.ticks[marker];
        misses[i] = reading.ticks[1 - marker];
    }
    return calibration_of(hits, misses, CALIBRATION_SAMPLES);
}
