#include "vmm-user/probe_timings.h"

uint32_t median_of(uint32_t *samples, size_t count)
{
    for (size_t sorted = 1; sorted < count; sorted++) {
        uint32_t sample = samples[sorted];
        size_t at = sorted;

        for (; at > 0 && samples[at - 1] > sample; at--)
            samples[at] = samples[at - 1];
        samples[at] = sample;
    }
    return count > 0 ? samples[count / 2] : 0;
}

/* Medians, because an interrupt makes a sample a thousand times too long. */
struct calibration calibration_of(uint32_t *hits, uint32_t *misses, size_t count)
{
    struct calibration result = {.hit = median_of(hits, count), .miss = median_of(misses, count)};

    result.threshold = (uint32_t)(((uint64_t)result.hit + result.miss) / 2);
    for (size_t i = 0; i < count; i++) {
        result.errors += hits[i] >= result.threshold;
        result.errors += misses[i] < result.threshold;
    }
    result.usable = result.miss >= (uint64_t)result.hit + CALIBRATION_MIN_GAP &&
                    (uint64_t)result.errors * 100 <= 2 * count * CALIBRATION_MAX_ERROR_PERCENT;
    return result;
}
