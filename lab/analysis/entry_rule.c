#include "lab/analysis/entry_rule.h"

#include "abi/smccc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CAUSE_SIZE 96

/*
 * The checker's own copy of Arm's loop counts, so that a mistake in the policy's shows. A loop of
 * k turns takes 2k - 1 branches. With no profile the core is unknown, and the least count holds.
 */
static uint64_t needed_branches(const struct scenario *scenario)
{
    if (scenario->bhb_outer != 0)
        return 2 * (uint64_t)scenario->bhb_outer * scenario->bhb_inner - 1;
    bool deep = scenario->profile != NULL && strcmp(scenario->profile->name, "cortex-a76") == 0;
    return 2 * (deep ? 24 : 8) - 1;
}

static void explain(const struct checker *checker, const struct checker_cpu *cpu,
                    char cause[CAUSE_SIZE])
{
    if (checker->scenario.defence == DEFENCE_FIRMWARE)
        snprintf(cause, CAUSE_SIZE, "no workaround call was made");
    else if (checker->scenario.defence == DEFENCE_CLRBHB)
        snprintf(cause, CAUSE_SIZE, "CLRBHB did not run");
    else
        snprintf(cause, CAUSE_SIZE, "the loop took %" PRIu64 " branches, and needs %" PRIu64,
                 cpu->clear.branches, needed_branches(&checker->scenario));
}

/* The host is about to do `what`, which the guest could steer. */
static void settle(struct checker *checker, struct checker_cpu *cpu, const char *what)
{
    struct check *check = &checker->check;
    char cause[CAUSE_SIZE];

    if (cpu->progress != CLEAR_RUNNING)
        return;
    cpu->progress = CLEAR_FINISHED;
    if (cpu->clear.branches > 0)
        range_add(&check->clear_branches, cpu->clear.branches);
    if (cpu->flushed) {
        check->flushes++;
    } else if (checker->scenario.defence != DEFENCE_NONE && check->violations++ == 0) {
        explain(checker, cpu, cause);
        snprintf(check->first_violation, sizeof check->first_violation,
                 "%s followed guest code on CPU %td: %s", what, cpu - checker->cpus, cause);
    }
}

static void change_mode(struct checker *checker, struct checker_cpu *cpu, enum mode mode)
{
    if (mode_is_guest(cpu->mode) && !mode_is_guest(mode)) {
        checker->check.vm_exits++;
        *cpu =
            (struct checker_cpu){.mode = cpu->mode, .guest_ran = true, .progress = CLEAR_RUNNING};
    }
    if (mode == MODE_HOST_USER && cpu->mode != MODE_HOST_USER) {
        settle(checker, cpu, "the VMM");
        checker->check.ring3_entries++;
        checker->check.ring3_entries_after_guest += cpu->guest_ran;
        cpu->guest_ran = false;
    }
    cpu->mode = mode;
}

static void follow_branch(struct checker *checker, struct checker_cpu *cpu,
                          const struct branch *branch)
{
    const struct scenario *scenario = &checker->scenario;

    if (branch->kind == BRANCH_RETURN)
        settle(checker, cpu, "a return at EL2");
    else if (branch->kind == BRANCH_INDIRECT_JUMP || branch->kind == BRANCH_INDIRECT_CALL)
        settle(checker, cpu, "an indirect branch at EL2");
    else if (is_in_clear(scenario, branch->from) && is_in_clear(scenario, branch->to))
        cpu->clear.branches++;
}

static bool completes_defence(const struct checker *checker, const struct checker_cpu *cpu,
                              const struct event *event)
{
    switch (checker->scenario.defence) {
    case DEFENCE_LOOP:
        return cpu->clear.branches >= needed_branches(&checker->scenario);
    case DEFENCE_FIRMWARE:
        return event->kind == EVENT_FIRMWARE_CALL &&
               (event->function == SMCCC_WORKAROUND_1 || event->function == SMCCC_WORKAROUND_3);
    case DEFENCE_CLRBHB:
        return event->kind == EVENT_OPERATION && event->operation == OPERATION_CLRBHB;
    default:
        return false;
    }
}

void entry_rule_add(struct checker *checker, struct checker_cpu *cpu, const struct event *event)
{
    if (event->kind == EVENT_MODE) {
        change_mode(checker, cpu, event->mode);
    } else if (cpu->mode == MODE_HOST_KERNEL) {
        if (event->kind == EVENT_BRANCH)
            follow_branch(checker, cpu, &event->branch);
        cpu->flushed = cpu->flushed || completes_defence(checker, cpu, event);
    }
}
