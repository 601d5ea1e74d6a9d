#include "hv/cpu.h"

struct cpu cpus[VMM_MAX_CPUS];
const struct boot_machine *machine;

bool cpu_has_online_sibling(const struct cpu *cpu)
{
    uint32_t core = machine->cpus[cpu_number(cpu)].core;

    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        if (&cpus[i] != cpu && machine->cpus[i].core == core && !cpus[i].offline)
            return true;
    }
    return false;
}

void cpus_interrupt_others(void)
{
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        if (&cpus[i] != this_cpu())
            cpu_interrupt(&cpus[i]);
    }
}

void cpus_meet(void)
{
    static _Atomic uint32_t arrived;
    static _Atomic uint32_t meetings;
    uint32_t this_meeting = meetings;

    if (++arrived == machine->cpu_count) {
        arrived = 0;
        meetings++;
        cpus_interrupt_others();
    }
    while (meetings == this_meeting)
        cpu_sleep(IDLE_SHALLOW, false);
}
