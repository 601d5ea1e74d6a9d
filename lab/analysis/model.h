/*
 * Modelled evidence: runs one profile's predictor on each CPU, and watches the victim's branch.
 *
 * The model is blind. Nothing below can tell it which defence was chosen or where the BHB sequence
 * lies: a clear works here only if its branches really push the guest's out of the history.
 */
#ifndef LAB_ANALYSIS_MODEL_H
#define LAB_ANALYSIS_MODEL_H

#include "lab/trace/event.h"

/* One execution of the victim's branch. */
struct victim_run {
    uint64_t path_branches;  /* taken since the last guest instruction */
    uint64_t predicted;      /* its target, or NO_PREDICTION */
    uint32_t guest_branches; /* still in the history */
};

struct model;

struct model *model_new(const struct cpu_profile *profile);
void model_free(struct model *model);

/* Names the victim: the host-user indirect branch whose first byte is at `address`. */
void model_watch(struct model *model, uint64_t address);

void model_change_mode(struct model *model, uint32_t cpu, enum mode mode);
void model_write_msr(struct model *model, uint32_t cpu, const struct msr_write *write);
void model_operate(struct model *model, uint32_t cpu, enum operation operation);
void model_take_branch(struct model *model, uint32_t cpu, const struct branch *branch);

/* Hands over the victim's latest run on this CPU, once. False if there is none. */
bool model_collect(struct model *model, uint32_t cpu, struct victim_run *run);

/* For the visual replay, which only looks. NULL before the CPU's first branch. */
const struct predictor *model_predictor(const struct model *model, uint32_t cpu);

/* The mode of each branch that is in the history now, newest first. Returns how many there are. */
uint32_t model_history_modes(const struct model *model, uint32_t cpu, enum mode *modes);

#endif
