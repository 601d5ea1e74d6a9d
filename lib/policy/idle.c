/*
 * Chooses the idle states, and those in which legacy IBRS is dropped. It follows Waiman Long's
 * patch series "Disable IBRS when idle", version 2.
 */
#include "lib/policy/cpu.h"

/* CPUID leaf 5 counts each C-state's substates in four bits. MWAIT's hint counts from C1. */
#define STATE_BITS    4
#define SUBSTATES     0xfU
#define LAST_STATE    7
#define FIRST_DEEP    3 /* Intel's C6. Deeper states pay only for sleeps of many milliseconds */
#define HINT(c_state) ((uint8_t)(((c_state)-1) << STATE_BITS))

static bool has_state(const struct cpu_facts *cpu, unsigned c_state)
{
    return cpu->leaf5_edx >> (STATE_BITS * c_state) & SUBSTATES;
}

static bool has_mwait(const struct cpu_facts *cpu)
{
    return (cpu->leaf1_ecx & LEAF1_ECX_MWAIT) && has_state(cpu, 1) &&
           (cpu->leaf5_ecx & LEAF5_ECX_WAKES_WHILE_MASKED) == LEAF5_ECX_WAKES_WHILE_MASKED;
}

static unsigned deepest_state(const struct cpu_facts *cpu, unsigned limit)
{
    unsigned c_state = cpu_vendor_is(cpu, VENDOR_INTEL) ? MIN(limit, LAST_STATE) : 1;

    while (c_state > 1 && !has_state(cpu, c_state))
        c_state--;
    return MAX(c_state, 1);
}

void policy_idle(struct idle_state states[IDLE_DEPTH_COUNT], const struct idle_options *options,
                 const struct cpu_facts *real)
{
    bool mwait = has_mwait(real) && !options->halt;
    bool always = options->ibrs_off || (mwait && options->max_cstate == 0);

    /* Below C1 an older APIC's timer stops, and could not end the sleep. */
    bool timer_runs = real->leaf6_eax & LEAF6_EAX_TIMER_ALWAYS_RUNS;
    unsigned limit = options->max_cstate == ANY_CSTATE ? FIRST_DEEP : options->max_cstate;
    unsigned deep = mwait && timer_runs ? deepest_state(real, limit) : 1;

    states[IDLE_SHALLOW] = (struct idle_state){mwait, HINT(1), always};
    states[IDLE_DEEP] = (struct idle_state){mwait, HINT(deep), always || deep >= FIRST_DEEP};
    states[IDLE_OFFLINE] = (struct idle_state){mwait, HINT(deepest_state(real, LAST_STATE)), true};
}
