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

/*
 * A CPU may replay a loop without recording its branches. No source says from which turn on, so
 * this number is ours: over twice the 7 turns that Intel's long clear takes between two calls.
 */
#define FLAT_LOOP_TURNS 16

/* What is known of a CPU may leave its predictor open. A verdict must hold under each reading. */
enum reading {
    READING_DEEPEST,
    READING_SHALLOWEST,
    READING_NO_LOOPS, /* the deepest, but the host's later turns of a flat loop are not recorded */
    READING_COUNT,
};

/* The least and the most that the history may hold. */
struct range model_depth(const struct cpu_profile *profile);

/* One execution of the victim's branch. */
struct victim_run {
    uint64_t path_branches;  /* taken since the last guest instruction */
    uint64_t predicted;      /* its target, or NO_PREDICTION */
    uint32_t guest_branches; /* still in the history */
};

struct model;

/*
 * `threads` is how many CPUs each core has. It gives NULL for a reading that is the same as the
 * first on this profile.
 */
struct model *model_new(const struct cpu_profile *profile, enum reading reading, uint32_t threads);
void model_free(struct model *model);

/* It hears what executed, and from an experiment where the victim is. */
void model_add(struct model *model, const struct event *event);

/* Hands over the victim's latest run on this CPU, once. False if there is none. */
bool model_collect(struct model *model, uint32_t cpu, struct victim_run *run);

/* For the visual replay, which only looks. NULL before the CPU's first branch. */
const struct predictor *model_predictor(const struct model *model, uint32_t cpu);

/* The mode of each branch that is in the history now, newest first. Returns how many there are. */
uint32_t model_history_modes(const struct model *model, uint32_t cpu, enum mode *modes);

#endif
