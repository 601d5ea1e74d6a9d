#include "lab/analysis/host_rules.h"

#include "lib/speculation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static PRINTF_LIKE(2) void object(struct check *check, const char *pattern, ...)
{
    check->other_violations++;
    if (check->first_violation[0] != '\0')
        return;

    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(check->first_violation, sizeof check->first_violation, pattern, arguments);
    va_end(arguments);
}

static void leave_ring0(struct checker *checker, uint32_t cpu)
{
    struct host_state *host = &checker->hosts[cpu];

    if (host->changing && host->trained && checker->scenario.guest_barrier)
        object(&checker->check, "CPU %" PRIu32 " turned to another guest without an IBPB", cpu);
    checker->check.guest_changes += host->changing;
    *host = (struct host_state){.unguarded = true, .trained = true, .has_left = true};
}

static void follow_branch(struct checker *checker, uint32_t cpu, const struct branch *branch)
{
    bool is_predicted = branch->kind == BRANCH_RETURN || branch->kind == BRANCH_INDIRECT_JUMP ||
                        branch->kind == BRANCH_INDIRECT_CALL;

    if (is_predicted && checker->hosts[cpu].unguarded && checker->scenario.legacy_ibrs)
        object(&checker->check,
               "ring 0 took %s at 0x%" PRIx64 " on CPU %" PRIu32 " with legacy IBRS dropped",
               branch->kind == BRANCH_RETURN ? "a return" : "an indirect branch", branch->from,
               cpu);
}

void host_rules_add(struct checker *checker, const struct event *event)
{
    struct host_state *host = &checker->hosts[event->cpu];

    if (checker->scenario.architecture == ARCHITECTURE_ARM64)
        return;
    if (event->kind == EVENT_MODE && event->mode != MODE_HOST_KERNEL)
        leave_ring0(checker, event->cpu);
    if (checker->cpus[event->cpu].mode != MODE_HOST_KERNEL)
        return;

    if (event->kind == EVENT_BRANCH)
        follow_branch(checker, event->cpu, &event->branch);
    else if (event->kind == EVENT_OPERATION && event->operation == OPERATION_CR3_WRITE)
        host->changing = host->has_left;
    else if (event->kind == EVENT_MSR_WRITE && event->msr_write.index == MSR_SPEC_CTRL)
        host->unguarded = !(event->msr_write.value & SPEC_CTRL_IBRS);
    else if (event->kind == EVENT_MSR_WRITE &&
             is_prediction_barrier(event->msr_write.index, event->msr_write.value))
        host->trained = false;
}
