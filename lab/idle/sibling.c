#include "lab/idle/sibling.h"

#include "abi/lab.h"
#include "lib/speculation.h"

#define BUSY_CPU 0
#define IDLE_CPU 1

void sibling_start(struct sibling *sibling, const struct scenario *scenario)
{
    *sibling = (struct sibling){.in_loop = false};
    checker_start(&sibling->checker, scenario);
}

static void follow_busy(struct sibling *sibling, const struct event *event)
{
    if (sibling->in_loop && sibling->checker.cpus[BUSY_CPU].source.mode == MODE_HOST_USER) {
        sibling->busy += event->instructions;
        sibling->held += sibling->has_ibrs ? event->instructions : 0;
    }
    if (event->kind == EVENT_LAP)
        sibling->in_loop = event->lap == LAB_LAP_PACKETS;
}

static void follow_idle(struct sibling *sibling, const struct event *event)
{
    sibling->since_sleep += event->instructions;
    if (event->kind == EVENT_MSR_WRITE && event->msr_write.index == MSR_SPEC_CTRL) {
        sibling->has_ibrs = event->msr_write.value & SPEC_CTRL_IBRS;
    } else if (event->kind == EVENT_OPERATION && event->operation == OPERATION_SLEEP) {
        sibling->waking = true;
        sibling->since_sleep = 0;
    } else if (event->kind == EVENT_MODE && event->mode == MODE_HOST_USER && sibling->waking) {
        sibling->waking = false;
        if (sibling->in_loop)
            range_add(&sibling->wake_ups, sibling->since_sleep);
    }
}

void sibling_add(struct sibling *sibling, const struct event *event)
{
    if (event->cpu == BUSY_CPU)
        follow_busy(sibling, event);
    else if (event->cpu == IDLE_CPU)
        follow_idle(sibling, event);
    checker_add(&sibling->checker, event);
}
