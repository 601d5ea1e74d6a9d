#include "hv/cpu.h"

struct cpu cpus[VMM_MAX_CPUS];
const struct boot_record *boot_record;
const struct boot_processors *processors;

bool cpu_has_online_sibling(const struct cpu *cpu)
{
    uint32_t core = processors->cpus[cpu_number(cpu)].core;

    for (uint32_t i = 0; i < processors->cpu_count; i++) {
        if (&cpus[i] != cpu && processors->cpus[i].core == core && !cpus[i].offline)
            return true;
    }
    return false;
}

void cpus_interrupt_others(void)
{
    for (uint32_t i = 0; i < processors->cpu_count; i++) {
        if (&cpus[i] != this_cpu())
            cpu_interrupt(&cpus[i]);
    }
}
