#include "lab/analysis/checker.h"

#include "lab/analysis/entry_rule.h"
#include "lab/analysis/host_rules.h"
#include "lib/speculation.h"

#include <inttypes.h>
#include <stdio.h>

#define CAUSE_SIZE 128

/*
 * The checker has its own copy of these counts, so that a mistake in the hypervisor's shows. The
 * calls and returns matter because a CPU may replay a flat loop without recording its branches.
 */
static const struct clear_counts needed_for[DEFENCE_COUNT] = {
    [DEFENCE_BHB_SHORT] = {.branches = 62, .calls = 6, .returns = 6},
    [DEFENCE_BHB_LONG] = {.branches = 194, .calls = 13, .returns = 13},
};

static struct clear_counts needed_in(const struct scenario *scenario)
{
    uint64_t outer = scenario->bhb_outer;

    if (outer == 0)
        return needed_for[scenario->defence];
    return (struct clear_counts){2 * (outer * scenario->bhb_inner + outer + 1), outer + 1,
                                 outer + 1};
}

static bool selected_clear(const struct checker *checker)
{
    enum defence defence = checker->scenario.defence;
    return defence == DEFENCE_BHB_SHORT || defence == DEFENCE_BHB_LONG;
}

static bool owes_flush(const struct checker *checker, const struct checker_cpu *cpu)
{
    return checker->scenario.defence != DEFENCE_NONE && cpu->guest_ran && !cpu->flushed;
}

static void explain_missing_flush(const struct checker *checker, const struct checker_cpu *cpu,
                                  char cause[CAUSE_SIZE])
{
    const char *defence = defence_kinds[checker->scenario.defence].name;
    const struct clear_counts *needed = &checker->needed;

    if (!selected_clear(checker))
        snprintf(cause, CAUSE_SIZE, "no IBPB was issued");
    else if (cpu->progress == CLEAR_NOT_ENTERED)
        snprintf(cause, CAUSE_SIZE, "the BHB sequence did not run");
    else if (cpu->progress == CLEAR_RUNNING)
        snprintf(cause, CAUSE_SIZE, "the BHB sequence did not finish");
    else if (cpu->clear.branches < needed->branches)
        snprintf(cause, CAUSE_SIZE, "the BHB sequence took %" PRIu64 " branches, %s needs %" PRIu64,
                 cpu->clear.branches, defence, needed->branches);
    else
        snprintf(cause, CAUSE_SIZE,
                 "the BHB sequence made %" PRIu64 " calls and %" PRIu64
                 " returns, %s needs %" PRIu64 " of each",
                 cpu->clear.calls, cpu->clear.returns, defence, needed->calls);
}

static void record_violation(struct checker *checker, const struct checker_cpu *cpu)
{
    struct check *check = &checker->check;
    check->violations++;
    if (check->first_violation[0] != '\0')
        return;
    char cause[CAUSE_SIZE];
    explain_missing_flush(checker, cpu, cause);
    snprintf(check->first_violation, sizeof check->first_violation,
             "ring 3 followed guest code on CPU %td: %s", cpu - checker->cpus, cause);
}

static void enter_ring3(struct checker *checker, struct checker_cpu *cpu)
{
    checker->check.ring3_entries++;
    if (cpu->guest_ran)
        checker->check.ring3_entries_after_guest++;
    if (cpu->flushed)
        checker->check.flushes++;
    if (owes_flush(checker, cpu))
        record_violation(checker, cpu);
    *cpu = (struct checker_cpu){.mode = MODE_HOST_USER};
}

/* Guest code undoes a flush, or the part of one, that came before it. */
static void enter_guest(struct checker *checker, struct checker_cpu *cpu, enum mode mode)
{
    if (cpu->flushed && selected_clear(checker))
        checker->check.spare_clears++;
    else if (cpu->flushed)
        checker->check.spare_ibpbs++;
    *cpu = (struct checker_cpu){.mode = mode, .guest_ran = true};
}

static void change_mode(struct checker *checker, struct checker_cpu *cpu, enum mode mode)
{
    if (mode == cpu->mode)
        return;
    if (mode_is_guest(cpu->mode) && !mode_is_guest(mode))
        checker->check.vm_exits++;

    if (mode_is_guest(mode))
        enter_guest(checker, cpu, mode);
    else if (mode == MODE_HOST_USER)
        enter_ring3(checker, cpu);
    else
        cpu->mode = mode;
}

static void finish_clear(struct checker *checker, struct checker_cpu *cpu)
{
    const struct clear_counts *needed = &checker->needed;
    cpu->progress = CLEAR_FINISHED;
    range_add(&checker->check.clear_branches, cpu->clear.branches);

    if (!selected_clear(checker) || !owes_flush(checker, cpu))
        checker->check.spare_clears++;
    else
        cpu->flushed = cpu->clear.branches >= needed->branches &&
                       cpu->clear.calls >= needed->calls && cpu->clear.returns >= needed->returns;
}

static void follow_branch(struct checker *checker, struct checker_cpu *cpu,
                          const struct branch *branch)
{
    bool from_inside = is_in_clear(&checker->scenario, branch->from);
    bool to_inside = is_in_clear(&checker->scenario, branch->to);
    if (!from_inside && to_inside) {
        cpu->progress = CLEAR_RUNNING;
        cpu->clear = (struct clear_counts){0};
    }
    if (!from_inside || cpu->progress != CLEAR_RUNNING)
        return;
    if (!to_inside) {
        finish_clear(checker, cpu);
        return;
    }
    cpu->clear.branches++;
    cpu->clear.calls += branch->kind == BRANCH_CALL || branch->kind == BRANCH_INDIRECT_CALL;
    cpu->clear.returns += branch->kind == BRANCH_RETURN;
}

static void follow_msr_write(struct checker *checker, struct checker_cpu *cpu,
                             const struct msr_write *write)
{
    if (!is_prediction_barrier(write->index, write->value))
        return;
    if (checker->scenario.defence == DEFENCE_IBPB && owes_flush(checker, cpu))
        cpu->flushed = true;
    else
        checker->check.spare_ibpbs++;
}

/* An interrupt can take the CPU from a VMM before its first instruction. Its flush was no waste. */
static void change_guest(struct checker_cpu *cpu)
{
    if (cpu->flushed)
        *cpu = (struct checker_cpu){.mode = cpu->mode};
}

void checker_start(struct checker *checker, const struct scenario *scenario)
{
    *checker = (struct checker){.scenario = *scenario, .needed = needed_in(scenario)};
}

void checker_add(struct checker *checker, const struct event *event)
{
    struct checker_cpu *cpu = &checker->cpus[event->cpu];
    if (mode_is_guest(cpu->mode))
        checker->check.guest_instructions += event->instructions;

    host_rules_add(checker, event);
    if (checker->scenario.architecture == ARCHITECTURE_ARM64)
        entry_rule_add(checker, cpu, event);
    else if (event->kind == EVENT_MODE)
        change_mode(checker, cpu, event->mode);
    else if (event->kind == EVENT_BRANCH && cpu->mode == MODE_HOST_KERNEL)
        follow_branch(checker, cpu, &event->branch);
    else if (event->kind == EVENT_MSR_WRITE && cpu->mode == MODE_HOST_KERNEL)
        follow_msr_write(checker, cpu, &event->msr_write);
    else if (event->kind == EVENT_OPERATION && event->operation == OPERATION_CR3_WRITE)
        change_guest(cpu);
}

enum check_outcome check_outcome(const struct check *check)
{
    if (check->violations > 0 || check->other_violations > 0)
        return CHECK_VIOLATED;
    if (check->guest_instructions == 0)
        return CHECK_NO_GUEST;
    return check->spare_clears > 0 ? CHECK_WASTEFUL : CHECK_PASSED;
}
