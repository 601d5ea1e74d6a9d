/* Arithmetic on timings, in TSC ticks. Pure code, with no floating point. */
#ifndef VMM_USER_PROBE_TIMINGS_H
#define VMM_USER_PROBE_TIMINGS_H

#include "lib/base.h"

/* Memory is several times slower than this on any CPU, so a smaller gap is not the cache's. */
#define CALIBRATION_MIN_GAP           20
#define CALIBRATION_MAX_ERROR_PERCENT 5

struct calibration {
    uint32_t hit, miss; /* medians */
    uint32_t threshold; /* a read that takes less is a hit */
    uint32_t errors;    /* samples on the wrong side of it */
    bool usable;        /* false if hit and miss cannot be told apart */
};

/* Both sort their samples. The median of none is 0. */
uint32_t median_of(uint32_t *samples, size_t count);
struct calibration calibration_of(uint32_t *hits, uint32_t *misses, size_t count);

#endif
