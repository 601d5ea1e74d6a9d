#include "lab/analysis/model.h"

#include "lab/analysis/predictor.h"
#include "lib/speculation.h"

#include <stdlib.h>

#define RECENT_BRANCHES 1024
_Static_assert(RECENT_BRANCHES >= HISTORY_MAX_DEPTH, "the ring must cover every history");

struct recent_branch {
    uint8_t mode;
    uint8_t left_out; /* the set of profiles whose history it did not enter */
};
_Static_assert(CPU_PROFILE_COUNT <= 8, "a set of profiles must fit a byte");

struct model_cpu {
    enum mode mode;
    uint64_t branches;                            /* taken so far */
    uint64_t path_branches;                       /* of those, since the last guest instruction */
    struct recent_branch recent[RECENT_BRANCHES]; /* a ring, indexed by a branch's number */
    bool victim_ran;
    struct victim_run victim;
    struct predictor *predictors; /* one for each profile; NULL until the CPU's first branch */
};

struct model {
    uint32_t profiles;
    bool watching;
    uint64_t victim_address;
    struct model_cpu cpus[TRACE_MAX_CPUS];
};

struct model *model_new(uint32_t profiles)
{
    struct model *model = calloc(1, sizeof *model);
    if (model != NULL)
        model->profiles = profiles;
    return model;
}

void model_free(struct model *model)
{
    for (size_t i = 0; model != NULL && i < TRACE_MAX_CPUS; i++)
        free(model->cpus[i].predictors);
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

static void empty_tables(struct model_cpu *state, uint32_t profiles)
{
    for (size_t i = 0; state->predictors != NULL && i < CPU_PROFILE_COUNT; i++) {
        if (profiles & BIT(i))
            predictor_barrier(&state->predictors[i]);
    }
}

void model_write_msr(struct model *model, uint32_t cpu, const struct msr_write *write)
{
    struct model_cpu *state = &model->cpus[cpu];
    if (state->mode == MODE_HOST_KERNEL && is_prediction_barrier(write->index, write->value))
        empty_tables(state, model->profiles);
}

/* A firmware call counts for what the firmware then does, and not for its name. */
void model_operate(struct model *model, uint32_t cpu, enum operation operation)
{
    struct model_cpu *state = &model->cpus[cpu];
    if (state->mode != MODE_FIRMWARE || operation != OPERATION_MMU_OFF)
        return;
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (predictor_profiles[i].mmu_off_invalidates)
            empty_tables(state, model->profiles & 1U << i);
    }
}

static bool start_predictors(struct model_cpu *state, uint32_t profiles)
{
    state->predictors = calloc(CPU_PROFILE_COUNT, sizeof *state->predictors);
    if (state->predictors == NULL)
        return false;
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (profiles & BIT(i))
            predictor_init(&state->predictors[i], &predictor_profiles[i]);
    }
    return true;
}

static uint32_t count_guest_branches(const struct model *model, uint32_t cpu, size_t profile)
{
    enum mode modes[HISTORY_MAX_DEPTH];
    uint32_t count = 0;
    for (uint32_t i = model_history_modes(model, cpu, profile, modes); i > 0; i--)
        count += mode_is_guest(modes[i - 1]);
    return count;
}

bool model_take_branch(struct model *model, uint32_t cpu, const struct branch *branch)
{
    struct model_cpu *state = &model->cpus[cpu];
    if (state->predictors == NULL && !start_predictors(state, model->profiles))
        return false;

    bool is_victim = model->watching && branch->from == model->victim_address &&
                     state->mode == MODE_HOST_USER && branch_is_indirect(branch);
    struct recent_branch recent = {.mode = (uint8_t)state->mode};
    if (is_victim) {
        state->victim_ran = true;
        state->victim.path_branches = state->path_branches;
    }
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (!(model->profiles & BIT(i)))
            continue;
        uint64_t predicted = predictor_run(&state->predictors[i], state->mode, branch);
        recent.left_out |= (uint8_t)(state->predictors[i].last_left_out << i);
        if (is_victim) {
            state->victim.predicted[i] = predicted;
            state->victim.guest_branches[i] = count_guest_branches(model, cpu, i);
        }
    }
    state->recent[state->branches++ % RECENT_BRANCHES] = recent;
    state->path_branches++;
    return true;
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

const struct predictor *model_predictor(const struct model *model, uint32_t cpu, size_t profile)
{
    const struct predictor *predictors = model->cpus[cpu].predictors;
    return predictors != NULL ? &predictors[profile] : NULL;
}

uint32_t model_history_modes(const struct model *model, uint32_t cpu, size_t profile,
                             enum mode *modes)
{
    const struct model_cpu *state = &model->cpus[cpu];
    uint64_t known = MIN(state->branches, RECENT_BRANCHES);
    uint32_t count = 0;

    for (uint64_t age = 1; age <= known && count < predictor_profiles[profile].depth; age++) {
        struct recent_branch recent = state->recent[(state->branches - age) % RECENT_BRANCHES];
        if (!(recent.left_out & BIT(profile)))
            modes[count++] = recent.mode;
    }
    return count;
}
