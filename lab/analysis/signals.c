#include "lab/analysis/signals.h"

#include "abi/smccc.h"
#include "lib/policy/cpu.h"
#include "lib/speculation.h"

#include <stdio.h>

#define LEAST_LOOPS 8 /* of any arm64 core, for a scenario that names none */

#define SPEC_CTRL_DEFINED UINT64_C(0x5ff) /* on any CPU: bits 0 to 8, and BHI_DIS_S */

#define MSR_TSC_DEADLINE 0x6e0
#define MSR_X2APIC_FIRST 0x800
#define MSR_X2APIC_LAST  0x8ff

struct clear_size {
    uint64_t branches, depth;
};

/*
 * The checker has counts of its own, so that a mistake in the policy's shows. The nested calls
 * matter because a CPU may replay a flat loop without recording its branches.
 */
static struct clear_size needed_in(const struct scenario *scenario)
{
    static const struct clear_size usual[DEFENCE_COUNT] = {
        [DEFENCE_BHB_SHORT] = {.branches = 62, .depth = 6},
        [DEFENCE_BHB_LONG] = {.branches = 194, .depth = 13},
    };
    static const struct clear_size never_enough = {UINT32_MAX, 0}; /* for one that is not listed */
    uint64_t outer = scenario->bhb_outer;
    uint64_t turns = outer * scenario->bhb_inner;

    if (scenario->architecture == ARCHITECTURE_X86) {
        if (outer != 0)
            return (struct clear_size){2 * (turns + outer + 1), outer + 1};
        return usual[scenario->defence].branches != 0 ? usual[scenario->defence] : never_enough;
    }
    if (turns == 0)
        turns = scenario->profile != NULL ? scenario->profile->published_loops : 0;
    return (struct clear_size){2 * (turns != 0 ? turns : LEAST_LOOPS) - 1, 0};
}

static bool is_whole(const struct clear_run *run, const struct scenario *scenario)
{
    struct clear_size needed = needed_in(scenario);
    return run->branches >= needed.branches && run->deepest >= needed.depth && run->depth == 0;
}

bool clear_is_enough(const struct clear_run *run, enum defence defence)
{
    return is_whole(run, &(struct scenario){.defence = defence});
}

void explain_clear(char *text, size_t size, const struct clear_run *run,
                   const struct scenario *scenario)
{
    const char *defence = defence_kinds[scenario->defence].name;
    struct clear_size needed = needed_in(scenario);

    if (scenario->architecture == ARCHITECTURE_ARM64)
        snprintf(text, size, "the loop took %lu branches, and needs %lu", run->branches,
                 needed.branches);
    else if (run->progress == CLEAR_NOT_ENTERED)
        snprintf(text, size, "the BHB sequence did not run");
    else if (run->progress == CLEAR_FINISHED && run->branches < needed.branches)
        snprintf(text, size, "the BHB sequence took %lu branches, %s needs %lu", run->branches,
                 defence, needed.branches);
    else if (run->progress == CLEAR_FINISHED && MIN(run->calls, run->returns) < needed.depth)
        snprintf(text, size,
                 "the BHB sequence made %lu calls and %lu returns, %s needs %lu of each",
                 run->calls, run->returns, defence, needed.depth);
    else if (run->progress == CLEAR_FINISHED && run->deepest < needed.depth)
        snprintf(text, size, "the BHB sequence's calls nested %lu deep, %s needs %lu", run->deepest,
                 defence, needed.depth);
    else
        snprintf(text, size, "the BHB sequence did not finish");
}

/* x86 calls its sequence, and must return from it. arm64's loop is part of the entry itself. */
static uint32_t follow_clear(struct clear_run *run, const struct scenario *scenario,
                             const struct branch *branch)
{
    bool is_inline = scenario->architecture == ARCHITECTURE_ARM64;
    bool from_inside = is_in_clear(scenario, branch->from);
    bool to_inside = is_in_clear(scenario, branch->to);

    if (to_inside && (is_inline ? run->progress != CLEAR_RUNNING : !from_inside))
        *run = (struct clear_run){.progress = CLEAR_RUNNING};
    if (!from_inside || run->progress != CLEAR_RUNNING)
        return 0;
    if (to_inside)
        clear_count(run, branch->kind);
    else
        run->progress = CLEAR_FINISHED;

    bool whole = to_inside == is_inline && is_whole(run, scenario);
    return (to_inside ? SIGNAL_CLEAR_BRANCH : SIGNAL_CLEAR_ENDED) |
           (whole ? SIGNAL_WHOLE_CLEAR : 0);
}

static uint32_t follow_nest(struct signal_source *source, const struct scenario *scenario,
                            const struct event *event)
{
    enum nest_step step = nest_follow(&source->nest, &source->clear, event);

    if (step != NEST_LEFT)
        return step == NEST_INSIDE ? SIGNAL_CLEAR_BRANCH : 0;
    return SIGNAL_CLEAR_ENDED | (is_whole(&source->clear, scenario) ? SIGNAL_WHOLE_CLEAR : 0);
}

static uint32_t of_branch(struct signal_source *source, const struct scenario *scenario,
                          const struct event *event)
{
    const struct branch *branch = &event->branch;
    uint32_t kind = branch->kind == BRANCH_RETURN ? SIGNAL_RETURN
                    : branch_is_indirect(branch)  ? SIGNAL_INDIRECT
                                                  : 0;

    return kind | (scenario->flags & SCENARIO_CLEAR_BY_SHAPE
                       ? follow_nest(source, scenario, event)
                       : follow_clear(&source->clear, scenario, branch));
}

/* A CPU that the scenario does not name may have SBPB. */
static uint32_t of_pred_cmd(const struct scenario *scenario, uint64_t value)
{
    uint64_t enough = PRED_CMD_IBPB | (scenario->flags & SCENARIO_SBPB ? PRED_CMD_SBPB : 0);
    bool accepted = scenario->profile != NULL
                        ? cpu_accepts_pred_cmd(&scenario->profile->facts, value)
                        : !(value & ~(PRED_CMD_IBPB | PRED_CMD_SBPB));

    return !accepted ? SIGNAL_REFUSED_WRITE : value & enough ? SIGNAL_BARRIER : 0;
}

/* Every write holds later instructions back, but for those to the APIC and its timer. */
static uint32_t of_msr_write(const struct scenario *scenario, const struct msr_write *write)
{
    if (write->index == MSR_PRED_CMD)
        return SIGNAL_FENCE | of_pred_cmd(scenario, write->value);
    if (write->index == MSR_SPEC_CTRL && (write->value & ~SPEC_CTRL_DEFINED))
        return SIGNAL_REFUSED_WRITE;
    if (write->index == MSR_SPEC_CTRL)
        return SIGNAL_FENCE |
               (write->value & SPEC_CTRL_IBRS ? SIGNAL_IBRS_SET : SIGNAL_IBRS_DROPPED) |
               (write->value & SPEC_CTRL_STIBP ? SIGNAL_STIBP_SET : SIGNAL_STIBP_DROPPED);
    bool is_apic = write->index == MSR_TSC_DEADLINE ||
                   (write->index >= MSR_X2APIC_FIRST && write->index <= MSR_X2APIC_LAST);
    return is_apic ? 0 : SIGNAL_FENCE;
}

static uint32_t of_operation(enum mode mode, enum operation operation)
{
    static const uint32_t in_hypervisor[OPERATION_COUNT] = {
        [OPERATION_CR3_WRITE] = SIGNAL_FENCE, [OPERATION_LFENCE] = SIGNAL_FENCE,
        [OPERATION_SERIALISE] = SIGNAL_FENCE, [OPERATION_IRET] = SIGNAL_FENCE,
        [OPERATION_CLRBHB] = SIGNAL_CLRBHB,   [OPERATION_DSB] = SIGNAL_DSB,
        [OPERATION_ISB] = SIGNAL_ISB,         [OPERATION_SB] = SIGNAL_DSB | SIGNAL_ISB,
    };
    static const uint32_t in_firmware[OPERATION_COUNT] = {
        [OPERATION_MMU_OFF] = SIGNAL_MMU_OFF,
        [OPERATION_ISB] = SIGNAL_ISB,
        [OPERATION_MMU_ON] = SIGNAL_MMU_ON,
    };

    return mode == MODE_HOST_KERNEL ? in_hypervisor[operation]
           : mode == MODE_FIRMWARE  ? in_firmware[operation]
                                    : 0;
}

/* A guest's VMM counts as its own, so it too must not follow another guest without a barrier. */
static uint32_t of_mode(struct signal_source *source, enum mode mode)
{
    bool changes = mode != source->mode;
    bool is_guest = mode_is_guest(mode);
    uint32_t signals = is_guest ? SIGNAL_GUEST : SIGNAL_VMM;
    bool firmware_returns = changes && source->mode == MODE_FIRMWARE;

    source->mode = mode;
    if (!changes || (!is_guest && mode != MODE_HOST_USER))
        return firmware_returns ? SIGNAL_FIRMWARE_RETURN : 0;
    if (source->named_guest == 0)
        return signals;
    if (source->last_guest != 0 && source->last_guest != source->named_guest)
        signals |= SIGNAL_OTHER_GUEST;
    source->last_guest = source->named_guest;
    return signals | (is_guest ? SIGNAL_NAMED_GUEST : 0);
}

uint32_t signals_of(struct signal_source *source, const struct scenario *scenario,
                    const struct event *event)
{
    bool privileged = source->mode == MODE_HOST_KERNEL;

    if (!privileged && source->mode != MODE_FIRMWARE) {
        source->clear = (struct clear_run){.progress = CLEAR_NOT_ENTERED};
        source->nest = (struct nest){.site = 0};
    }
    switch (event->kind) {
    case EVENT_BRANCH:
        return privileged ? of_branch(source, scenario, event) : 0;
    case EVENT_MODE:
        return of_mode(source, event->mode);
    case EVENT_MSR_WRITE:
        return privileged ? of_msr_write(scenario, &event->msr_write) : 0;
    case EVENT_OPERATION:
        return of_operation(source->mode, event->operation);
    case EVENT_FIRMWARE_CALL:
        return privileged && (event->function == SMCCC_WORKAROUND_1 ||
                              event->function == SMCCC_WORKAROUND_3)
                   ? SIGNAL_WORKAROUND_CALL
                   : 0;
    case EVENT_GUEST:
        source->named_guest = event->guest;
        return 0;
    default:
        return 0;
    }
}
