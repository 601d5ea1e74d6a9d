/* The least and the greatest of some counts. */
#ifndef LAB_ANALYSIS_RANGE_H
#define LAB_ANALYSIS_RANGE_H

#include "lib/base.h"

/* All zeros is the empty range. */
struct range {
    uint64_t samples;
    uint64_t min, max;
};

static inline void range_add(struct range *range, uint64_t value)
{
    range->min = range->samples == 0 ? value : MIN(range->min, value);
    range->max = MAX(range->max, value);
    range->samples++;
}

#endif
