/*
 * How much control the guest has over the victim's prediction, from modelled or measured counts:
 *
 *     advantage = P(T1 predicted | bit 1) - P(T1 predicted | bit 0)
 *
 * A misprediction rate would not do: a predictor that always says T1 is often wrong, but the guest
 * has no say in it.
 */
#ifndef LIB_MEASURE_ADVANTAGE_H
#define LIB_MEASURE_ADVANTAGE_H

#include "lib/base.h"

#define ADVANTAGE_CONFIDENCE_PERCENT 99
#define ADVANTAGE_BLOCKED_MARGIN     0.2

enum verdict {
    VERDICT_INCONCLUSIVE, /* neither of the others, or one of the bits had no rounds */
    VERDICT_STEERED,      /* the interval lies above 0 */
    VERDICT_BLOCKED,      /* the interval contains 0 and lies within the margin on both sides */
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

/* Both arrays are indexed by the round's bit. */
struct tally {
    uint64_t rounds[2];
    uint64_t t1_predicted[2];
};

struct advantage {
    double value;     /* 0 if one of the bits had no rounds */
    double low, high; /* the confidence interval; then -1 and 1 */
    enum verdict verdict;
};

struct advantage advantage_of(const struct tally *tally);

#endif
