/*
 * What is known of a CPU may leave its predictor open. Each reading of it has a model of its own,
 * and a verdict must hold under all of them.
 */
#ifndef LAB_ANALYSIS_READINGS_H
#define LAB_ANALYSIS_READINGS_H

#include "lab/analysis/model.h"
#include "lab/analysis/nest.h"

enum reading {
    READING_DEEPEST,
    READING_SHALLOWEST,
    READING_NO_LOOPS, /* the deepest, but the host's flat loops leave only their first turn */
    READING_COUNT,
};

/* Follows each CPU's loops. All zeros is the start. */
struct loop_watch {
    bool in_guest[TRACE_MAX_CPUS];
    uint64_t branches[TRACE_MAX_CPUS]; /* from the first backward one after a call or a return */
};

enum loop_step {
    LOOP_NOTHING,
    LOOP_TURNS_BACK, /* for the first time */
    LOOP_IS_FLAT,
};

/* Takes every event. */
enum loop_step follow_loops(struct loop_watch *watch, const struct event *event);

/* All zeros models nothing. */
struct readings {
    const struct cpu_profile *profile;
    struct model *models[READING_COUNT]; /* NULL for one that is the same as the first */
    bool looped;                         /* in this round */
};

void readings_start(struct readings *readings, const struct cpu_profile *profile, uint32_t threads);
void readings_add(struct readings *readings, const struct event *event, enum loop_step step);

/* Hands over the victim's latest run on this CPU under each reading, once. False if there is none.
 */
bool readings_end_round(struct readings *readings, uint32_t cpu,
                        struct victim_run runs[READING_COUNT]);

void readings_free(struct readings *readings);

#endif
