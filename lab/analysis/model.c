#include "lab/analysis/model.h"

#include "lab/analysis/predictor.h"
#include "lab/system/fail.h"
#include "lib/policy/cpu.h"
#include "lib/speculation.h"
#include "lib/x86.h"

#include <stdlib.h>
#include <string.h>

struct model_cpu {
    enum mode mode;
    bool stibp, auto_ibrs;
    uint64_t path_branches;           /* taken since the last guest instruction */
    uint64_t recorded;                /* branches that have entered the history so far */
    uint8_t modes[HISTORY_MAX_DEPTH]; /* of the latest ones: a ring, indexed by their number */
    uint64_t marked[HISTORY_WORDS];
    bool victim_ran;
    struct victim_run victim;
    struct predictor *predictor; /* NULL until the CPU's first branch */
};

struct model {
    const struct cpu_facts *facts;
    struct predictor_profile profile;
    uint32_t sharers; /* CPUs, with numbers in a row, that use each other's targets */
    bool watching;
    struct experiment experiment;
    struct model_cpu cpus[TRACE_MAX_CPUS];
    struct predictor *shared[TRACE_MAX_CPUS]; /* what all sharers have taught, for each core */
};

struct range model_depth(const struct cpu_profile *profile)
{
    uint32_t least = profile->predictor.least_depth;
    uint32_t most = profile->predictor.depth;

    return (struct range){.samples = 1, .min = least != 0 ? least : most, .max = most};
}

struct model *model_new(const struct cpu_profile *profile, uint32_t depth, uint32_t threads)
{
    struct model *model = must_zeros(1, sizeof(*model));

    model->facts = &profile->facts;
    model->profile = profile->predictor;
    model->profile.depth = depth;
    model->sharers = profile->predictor.siblings_share ? MAX(threads, 1) : 1;
    return model;
}

static struct predictor *copy_for(const struct model *model, const struct predictor *predictor)
{
    if (predictor == NULL)
        return NULL;
    struct predictor *copy = must_grow(NULL, sizeof(*copy));

    *copy = *predictor;
    copy->profile = &model->profile;
    return copy;
}

struct model *model_copy(const struct model *model)
{
    struct model *copy = must_grow(NULL, sizeof(*copy));

    *copy = *model;
    for (size_t i = 0; i < TRACE_MAX_CPUS; i++) {
        copy->cpus[i].predictor = copy_for(copy, model->cpus[i].predictor);
        copy->shared[i] = copy_for(copy, model->shared[i]);
    }
    return copy;
}

void model_free(struct model *model)
{
    for (size_t i = 0; model != NULL && i < TRACE_MAX_CPUS; i++) {
        free(model->cpus[i].predictor);
        free(model->shared[i]);
    }
    free(model);
}

static void watch(struct model *model, const struct experiment *experiment)
{
    model->watching = true;
    model->experiment = *experiment;
    for (size_t i = 0; i < TRACE_MAX_CPUS; i++)
        model->cpus[i].victim_ran = false;
}

/* Whether a ring change or a VM exit leaves a footprint is not published. Here it leaves none. */
static void change_mode(struct model_cpu *state, enum mode mode)
{
    if (mode_is_guest(state->mode))
        state->path_branches = 0;
    state->mode = mode;
}

/* It drops what the sibling has taught as well. The sibling is free to teach it again. */
static void barrier(const struct model *model, uint32_t cpu)
{
    if (model->cpus[cpu].predictor != NULL)
        predictor_barrier(model->cpus[cpu].predictor);
    if (model->shared[cpu / model->sharers] != NULL)
        predictor_barrier(model->shared[cpu / model->sharers]);
}

static void write_msr(struct model *model, uint32_t cpu, const struct msr_write *write)
{
    struct model_cpu *state = &model->cpus[cpu];

    if (write->index == MSR_SPEC_CTRL)
        state->stibp = write->value & SPEC_CTRL_STIBP;
    else if (write->index == MSR_EFER)
        state->auto_ibrs = (write->value & EFER_AUTOIBRS) && cpu_has_auto_ibrs(model->facts);
    else if (write->index == MSR_PRED_CMD && write->value != 0 &&
             cpu_accepts_pred_cmd(model->facts, write->value))
        barrier(model, cpu);
}

static uint32_t count_guest_branches(const struct model *model, uint32_t cpu)
{
    enum mode modes[HISTORY_MAX_DEPTH];
    uint32_t count = 0;
    for (uint32_t i = model_history_modes(model, cpu, modes); i > 0; i--)
        count += mode_is_guest(modes[i - 1]);
    return count;
}

static struct predictor *started(const struct model *model, struct predictor **predictor)
{
    if (*predictor == NULL) {
        *predictor = must_zeros(1, sizeof(**predictor));
        predictor_init(*predictor, &model->profile);
    }
    return *predictor;
}

/* Set on either thread, it keeps both apart (Intel, "Single Thread Indirect Branch Predictors"). */
static bool core_has_stibp(const struct model *model, uint32_t core)
{
    uint32_t first = core * model->sharers;
    bool set = false;

    for (uint32_t cpu = first; cpu < MIN(first + model->sharers, TRACE_MAX_CPUS); cpu++)
        set = set || model->cpus[cpu].stibp;
    return set;
}

/* Siblings may share targets, but each has a history of its own. */
static uint64_t predict(struct model *model, uint32_t cpu, const struct branch *branch)
{
    struct model_cpu *state = &model->cpus[cpu];
    struct predictor *own = started(model, &state->predictor);
    uint32_t core = cpu / model->sharers;

    if (model->sharers == 1 || !branch_is_indirect(branch))
        return predictor_run(own, state->mode, branch);

    struct predictor *shared = started(model, &model->shared[core]);
    memcpy(shared->history.words, own->history.words, sizeof(own->history.words));
    uint64_t by_both = predictor_run(shared, state->mode, branch);
    uint64_t by_own = predictor_run(own, state->mode, branch);
    return core_has_stibp(model, core) ? by_own : by_both;
}

static void take_branch(struct model *model, uint32_t cpu, const struct branch *branch)
{
    struct model_cpu *state = &model->cpus[cpu];

    uint64_t predicted = predict(model, cpu, branch);

    if (model->watching && is_victim(&model->experiment, state->mode, branch) &&
        branch_is_indirect(branch)) {
        /* AutoIBRS is no tag: under it a supervisor ignores even its own training. */
        bool ignored = state->auto_ibrs && !mode_is_user(state->mode);

        state->victim_ran = true;
        state->victim =
            (struct victim_run){state->path_branches, ignored ? NO_PREDICTION : predicted,
                                count_guest_branches(model, cpu)};
    }
    if (!state->predictor->last_left_out)
        state->modes[state->recorded++ % HISTORY_MAX_DEPTH] = (uint8_t)state->mode;
    state->path_branches++;
}

/* A firmware call counts for what the firmware then does, and not for its name. */
void model_add(struct model *model, const struct event *event)
{
    struct model_cpu *state = &model->cpus[event->cpu];

    if (event->kind == EVENT_BRANCH)
        take_branch(model, event->cpu, &event->branch);
    else if (event->kind == EVENT_MODE)
        change_mode(state, event->mode);
    else if (event->kind == EVENT_MSR_WRITE && state->mode == MODE_HOST_KERNEL)
        write_msr(model, event->cpu, &event->msr_write);
    else if (event->kind == EVENT_OPERATION && event->operation == OPERATION_MMU_OFF &&
             state->mode == MODE_FIRMWARE && model->profile.mmu_off_invalidates)
        barrier(model, event->cpu);
    else if (event->kind == EVENT_EXPERIMENT)
        watch(model, &event->experiment);
}

void model_mark_history(struct model *model, uint32_t cpu)
{
    struct model_cpu *state = &model->cpus[cpu];
    memcpy(state->marked, state->predictor->history.words, sizeof(state->marked));
}

void model_rewind_history(struct model *model, uint32_t cpu)
{
    struct model_cpu *state = &model->cpus[cpu];
    memcpy(state->predictor->history.words, state->marked, sizeof(state->marked));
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
    uint32_t count = (uint32_t)MIN(state->recorded, model->profile.depth);

    for (uint32_t age = 0; age < count; age++)
        modes[age] = state->modes[(state->recorded - 1 - age) % HISTORY_MAX_DEPTH];
    return count;
}
