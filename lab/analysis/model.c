#include "lab/analysis/model.h"

#include "lab/analysis/predictor.h"
#include "lab/system/fail.h"
#include "lib/policy/cpu.h"
#include "lib/speculation.h"

#include <stdlib.h>

struct model_cpu {
    enum mode mode;
    uint64_t path_branches;           /* taken since the last guest instruction */
    uint64_t recorded;                /* branches that have entered the history so far */
    uint8_t modes[HISTORY_MAX_DEPTH]; /* of the latest ones: a ring, indexed by their number */
    bool victim_ran;
    struct victim_run victim;
    struct predictor *predictor; /* NULL until the CPU's first branch */
};

struct model {
    const struct cpu_profile *profile;
    bool watching;
    uint64_t victim_address;
    struct model_cpu cpus[TRACE_MAX_CPUS];
};

struct model *model_new(const struct cpu_profile *profile)
{
    struct model *model = must_zeros(1, sizeof(*model));

    model->profile = profile;
    return model;
}

void model_free(struct model *model)
{
    for (size_t i = 0; model != NULL && i < TRACE_MAX_CPUS; i++)
        free(model->cpus[i].predictor);
    free(model);
}

void model_watch(struct model *model, uint64_t address)
{
    model->watching = true;
    model->victim_address = address;
    for (size_t i = 0; i < TRACE_MAX_CPUS; i++)
        model->cpus[i].victim_ran = false;
}

/* Whether a ring change or a VM exit leaves a footprint is not published. Here it leaves none. */
void model_change_mode(struct model *model, uint32_t cpu, enum mode mode)
{
    struct model_cpu *state = &model->cpus[cpu];
    if (mode_is_guest(state->mode))
        state->path_branches = 0;
    state->mode = mode;
}

void model_write_msr(struct model *model, uint32_t cpu, const struct msr_write *write)
{
    struct model_cpu *state = &model->cpus[cpu];

    if (state->predictor != NULL && state->mode == MODE_HOST_KERNEL &&
        write->index == MSR_PRED_CMD && write->value != 0 &&
        cpu_accepts_pred_cmd(&model->profile->facts, write->value))
        predictor_barrier(state->predictor);
}

/* A firmware call counts for what the firmware then does, and not for its name. */
void model_operate(struct model *model, uint32_t cpu, enum operation operation)
{
    struct model_cpu *state = &model->cpus[cpu];

    if (state->predictor != NULL && state->mode == MODE_FIRMWARE &&
        operation == OPERATION_MMU_OFF && model->profile->predictor.mmu_off_invalidates)
        predictor_barrier(state->predictor);
}

static uint32_t count_guest_branches(const struct model *model, uint32_t cpu)
{
    enum mode modes[HISTORY_MAX_DEPTH];
    uint32_t count = 0;
    for (uint32_t i = model_history_modes(model, cpu, modes); i > 0; i--)
        count += mode_is_guest(modes[i - 1]);
    return count;
}

void model_take_branch(struct model *model, uint32_t cpu, const struct branch *branch)
{
    struct model_cpu *state = &model->cpus[cpu];

    if (state->predictor == NULL) {
        state->predictor = must_zeros(1, sizeof(*state->predictor));
        predictor_init(state->predictor, &model->profile->predictor);
    }
    uint64_t predicted = predictor_run(state->predictor, state->mode, branch);

    if (model->watching && branch->from == model->victim_address && state->mode == MODE_HOST_USER &&
        branch_is_indirect(branch)) {
        state->victim_ran = true;
        state->victim =
            (struct victim_run){state->path_branches, predicted, count_guest_branches(model, cpu)};
    }
    if (!state->predictor->last_left_out)
        state->modes[state->recorded++ % HISTORY_MAX_DEPTH] = (uint8_t)state->mode;
    state->path_branches++;
}

bool model_collect(struct model *model, uint32_t cpu, struct victim_run *run)
{
    struct model_cpu *state = &model->cpus[cpu];
    if (!state->victim_ran)
        return false;
    state->victim_ran = false;
    *run = state->victim;
    return true;
}

const struct predictor *model_predictor(const struct model *model, uint32_t cpu)
{
    return model->cpus[cpu].predictor;
}

uint32_t model_history_modes(const struct model *model, uint32_t cpu, enum mode *modes)
{
    const struct model_cpu *state = &model->cpus[cpu];
    uint32_t count = (uint32_t)MIN(state->recorded, model->profile->predictor.depth);

    for (uint32_t age = 0; age < count; age++)
        modes[age] = state->modes[(state->recorded - 1 - age) % HISTORY_MAX_DEPTH];
    return count;
}
