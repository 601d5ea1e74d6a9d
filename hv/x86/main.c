/* Start-up. The loader has left the firmware, and start.asm has moved to this CPU's stack. */
#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/machine.h"
#include "hv/pages.h"
#include "hv/paging.h"
#include "hv/scenario.h"
#include "hv/screen.h"
#include "hv/x86/apic.h"
#include "hv/x86/backend.h"
#include "hv/x86/guest_cpuid.h"
#include "hv/x86/host.h"

#define START_PATIENCE_SECONDS 10

noreturn void start_first_cpu(const struct boot_record *boot);
noreturn void start_other_cpu(void);

/* CPUs start one at a time. start.asm reads this too. */
struct cpu *_Atomic starting_cpu = &cpus[0];

static const struct boot_record *boot_record;

static void start_others(void)
{
    for (uint32_t i = 1; i < machine->cpu_count; i++) {
        starting_cpu = &cpus[i];
        apic_start_cpu(&cpus[i]);

        uint64_t limit = clock_now() + START_PATIENCE_SECONDS * machine->ticks_per_second;
        while (starting_cpu != NULL) {
            if (clock_now() > limit)
                fatal("CPU %u does not start: maxcpus=%u boots without it", i, i);
            spin_pause();
        }
        log_line("CPU %u is up, on core %u%s", i, machine->cpus[i].core,
                 cpu_has_online_sibling(&cpus[i]) ? " with an SMT sibling" : "");
    }
}

void start_first_cpu(const struct boot_record *boot)
{
    boot_record = boot;
    machine = &boot->machine;
    host_cpu = boot->cpu;

    tables_build();
    tables_load(starting_cpu);
    machine_init();
    host_init();
    pages_init(boot);
    paging_init(boot);
    screen_init(&boot->screen);
    host_describe();
    apic_init();

    struct backend_features backend = backend_enable();
    log_line("%s", backend.description);
    guest_cpuid_init(backend);
    start_others();
    scenarios_run(boot);
}

void start_other_cpu(void)
{
    tables_load(starting_cpu);
    host_init();
    paging_switch(NULL);
    apic_enable();
    backend_enable();
    starting_cpu = NULL;
    scenarios_run(boot_record);
}
