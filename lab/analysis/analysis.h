/* Hands a trace's events to the checker and the model, and collects a result for each scenario. */
#ifndef LAB_ANALYSIS_ANALYSIS_H
#define LAB_ANALYSIS_ANALYSIS_H

#include "lab/analysis/control.h"
#include "lab/analysis/readings.h"
#include "lab/analysis/upgrade.h"
#include "lib/measure/advantage.h"
#include "lib/policy/profiles.h"

/* Modelled: one experiment on one profile. A profile that was not modelled has no rounds. */
struct cell {
    uint64_t rounds;
    struct tally tallies[READING_COUNT]; /* all else is of the first reading */
    struct advantage advantage;  /* with the cell's verdict, and an interval for all readings */
    enum doubt doubt;            /* why that verdict is inconclusive */
    struct range guest_branches; /* left in the history at the victim's branch */
    struct range path_branches;  /* observed: taken between guest code and the victim's branch */
};

struct experiment_result {
    struct experiment experiment;
    struct cell *cells; /* one for each of the analysis's profiles */
};

struct scenario_result {
    struct scenario scenario;
    uint64_t instructions;
    struct check check; /* observed; check_outcome() sums it up */
    size_t experiment_count;
    struct experiment_result *experiments;
};

struct analysis {
    size_t scenario_count; /* a trace with none proves nothing */
    struct scenario_result *scenarios;

    const struct cpu_profile *profiles;
    size_t profile_count;

    /* For the latest scenario. */
    struct readings *readings; /* one for each profile */
    struct loop_watch loops;
    struct control *control;
    struct upgrade upgrade;
    struct checker checker;
};

/* Models `only` that profile or, if it is NULL, every row of the table. */
void analysis_start(struct analysis *analysis, const struct cpu_profile *only);

/* Among several profiles, a scenario that was recorded for one is modelled on that one alone. */
bool analysis_models(const struct analysis *analysis, const struct scenario *scenario,
                     size_t index);

/* Events before the first scenario are passed over. `event->cpu` is below TRACE_MAX_CPUS. */
void analysis_add(struct analysis *analysis, const struct event *event);

/* Completes the last scenario's result. Call it after the last event, before reading results. */
void analysis_finish(struct analysis *analysis);

void analysis_free(struct analysis *analysis);

#endif
