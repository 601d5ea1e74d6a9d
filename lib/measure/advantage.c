#include "lib/measure/advantage.h"

#include <math.h>

/* 99% of a normal distribution lies within this many standard deviations of its mean. */
#define Z 2.5758293035489004

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_STEERED] = "steered",
    [VERDICT_BLOCKED] = "blocked",
};

struct proportion {
    double value;
    double below, above; /* how far its interval reaches on each side */
};

/* Wilson's score interval. Unlike the textbook one, it has a width even at 0 out of n. */
static struct proportion proportion_of(uint64_t hits, uint64_t rounds)
{
    double n = (double)rounds;
    double p = (double)hits / n;
    double centre = (n * p + Z * Z / 2) / (n + Z * Z);
    double reach = Z * sqrt(n * p * (1 - p) + Z * Z / 4) / (n + Z * Z);
    return (struct proportion){p, p - (centre - reach), centre + reach - p};
}

/* Finding no advantage is not enough for "blocked": the rounds must also rule out a large one. */
static enum verdict verdict_of(double low, double high)
{
    if (low > 0)
        return VERDICT_STEERED;
    if (high >= 0 && low >= -ADVANTAGE_BLOCKED_MARGIN && high <= ADVANTAGE_BLOCKED_MARGIN)
        return VERDICT_BLOCKED;
    return VERDICT_INCONCLUSIVE;
}

/* Newcombe's interval for a difference: the two Wilson intervals add like independent errors. */
struct advantage advantage_of(const struct tally *tally)
{
    if (tally->rounds[0] == 0 || tally->rounds[1] == 0)
        return (struct advantage){.low = -1, .high = 1, .verdict = VERDICT_INCONCLUSIVE};

    struct proportion zero = proportion_of(tally->t1_predicted[0], tally->rounds[0]);
    struct proportion one = proportion_of(tally->t1_predicted[1], tally->rounds[1]);
    double value = one.value - zero.value;
    double low = value - hypot(one.below, zero.above);
    double high = value + hypot(one.above, zero.below);
    return (struct advantage){value, low, high, verdict_of(low, high)};
}
