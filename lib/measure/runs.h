/* Reads the victim's measurements out of a boot's log. Pure code: a guest links it too. */
#ifndef LIB_MEASURE_RUNS_H
#define LIB_MEASURE_RUNS_H

#include "lib/formats/text.h"
#include "lib/policy/trainings.h"

/* One line of the victim's. Times are in TSC ticks. */
struct run {
    bool present;
    bool calibrated;
    uint64_t hit, miss, threshold;
    uint64_t rounds[2];     /* by bit */
    uint64_t reached[2][2]; /* rounds in which a marker's line was cached: by marker, then bit */
    uint64_t round_trip;    /* 0 if none was timed */
};

/* False if the line is damaged. */
bool run_parse(struct run *run, struct text line);

struct runs {
    bool outer_barrier; /* the log says that a hypervisor underneath issues an IBPB of its own */
    struct run control;
    struct run trained[LAB_TRAINING_COUNT][DEFENCE_COUNT];
};

/* Of two runs of a kind the first counts. */
void runs_add(struct runs *runs, size_t training, size_t defence, const struct run *run);

/*
 * A run is filed under the defence that the hypervisor says was in force, not the one that was
 * asked for. A damaged line is passed over.
 */
void runs_parse(struct runs *runs, const char *log, size_t size);

/* Only x86 is measured, and only with the trainings that one process can run too. */
static inline bool is_measured(size_t training, size_t defence)
{
    return training < LAB_TRAINING_COUNT && training_is_attack_on(training, ARCHITECTURE_X86) &&
           !trainings[training].in_ring0 && defence < DEFENCE_COUNT &&
           defence_is_compared(defence, ARCHITECTURE_X86);
}

static inline uint64_t run_rounds(const struct run *run)
{
    return run->rounds[0] + run->rounds[1];
}

static inline uint64_t run_markers_reached(const struct run *run)
{
    return run->reached[0][0] + run->reached[0][1] + run->reached[1][0] + run->reached[1][1];
}

#endif
