/* Hands a trace's events to the checker and the model, and collects a result for each scenario. */
#ifndef LAB_ANALYSIS_ANALYSIS_H
#define LAB_ANALYSIS_ANALYSIS_H

#include "lab/analysis/checker.h"
#include "lab/analysis/profiles.h"
#include "lib/measure/advantage.h"

/* Modelled: one experiment on one profile. A profile that was not asked for has no rounds. */
struct cell {
    uint64_t rounds;
    struct tally tally;
    struct advantage advantage;  /* with its interval and verdict */
    struct range guest_branches; /* left in the history at the victim's branch */
};

struct experiment_result {
    struct experiment experiment;
    struct range path_branches; /* observed: taken between guest code and the victim's branch */
    struct cell cells[CPU_PROFILE_COUNT]; /* indexed like cpu_profiles */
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

    /* The rest is the analysis's own. */
    uint32_t profiles;
    struct checker checker;
    struct model *model;
};

/* `profiles` is the set to model: ALL_PROFILES, some of its bits, or 0 for the checker alone. */
void analysis_start(struct analysis *analysis, uint32_t profiles);

/*
 * False if memory ran out. Events before the first scenario belong to none and are passed over.
 * `event->cpu` is below TRACE_MAX_CPUS.
 */
bool analysis_add(struct analysis *analysis, const struct event *event);

/* Completes the last scenario's result. Call it after the last event, before reading results. */
void analysis_finish(struct analysis *analysis);

void analysis_free(struct analysis *analysis);

#endif
