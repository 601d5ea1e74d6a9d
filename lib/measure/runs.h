/* Reads the victim's measurements out of a boot's log. Pure code: a guest links it too. */
#ifndef LIB_MEASURE_RUNS_H
#define LIB_MEASURE_RUNS_H

#include "lab/trace/event.h"

/* One line of the victim's. Times are in TSC ticks. */
struct run {
    bool present;
    bool calibrated;
    uint64_t hit, miss, threshold;
    uint64_t rounds[2];     /* by bit */
    uint64_t reached[2][2]; /* rounds in which a marker's line was cached: by marker, then bit */
    uint64_t round_trip;    /* 0 if none was timed */
};

struct runs {
    struct run control;
    struct run trained[X86_TRAINING_COUNT][X86_DEFENCE_COUNT];
};

/*
 * A run is filed under the defence that the hypervisor says was in force, not the one that was
 * asked for. Of two runs of a kind the first counts. A damaged line is passed over.
 */
void runs_parse(struct runs *runs, const char *log, size_t size);

static inline uint64_t run_rounds(const struct run *run)
{
    return run->rounds[0] + run->rounds[1];
}

static inline uint64_t run_markers_reached(const struct run *run)
{
    return run->reached[0][0] + run->reached[0][1] + run->reached[1][0] + run->reached[1][1];
}

#endif
