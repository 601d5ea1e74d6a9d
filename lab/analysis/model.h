/*
 * Modelled evidence: runs one profile's predictor on each CPU, and watches the victim's branch.
 *
 * The model is blind. Nothing below can tell it which defence was chosen or where the BHB sequence
 * lies: a clear works here only if its branches really push the guest's out of the history.
 */
#ifndef LAB_ANALYSIS_MODEL_H
#define LAB_ANALYSIS_MODEL_H

#include "lab/analysis/range.h"
#include "lab/trace/event.h"

/* The least and the most that the history may hold. */
struct range model_depth(const struct cpu_profile *profile);

/* One execution of the victim's branch. */
struct victim_run {
    uint64_t path_branches;  /* taken since the last guest instruction */
    uint64_t predicted;      /* its target, or NO_PREDICTION */
    uint32_t guest_branches; /* still in the history */
};

struct model;

/* With a history of that depth, on a machine whose cores each have so many CPUs. */
struct model *model_new(const struct cpu_profile *profile, uint32_t depth, uint32_t threads);
struct model *model_copy(const struct model *model);
void model_free(struct model *model);

/* It hears what executed, and from an experiment where the victim is. */
void model_add(struct model *model, const struct event *event);

/* The second takes back all that the CPU's history has recorded since the first. Both follow a
 * branch. */
void model_mark_history(struct model *model, uint32_t cpu);
void model_rewind_history(struct model *model, uint32_t cpu);

/* Hands over the victim's latest run on this CPU, once. False if there is none. */
bool model_collect(struct model *model, uint32_t cpu, struct victim_run *run);

/* For the visual replay, which only looks. NULL before the CPU's first branch. */
const struct predictor *model_predictor(const struct model *model, uint32_t cpu);

/* The mode of each branch that is in the history now, newest first. Returns how many there are. */
uint32_t model_history_modes(const struct model *model, uint32_t cpu, enum mode *modes);

#endif
