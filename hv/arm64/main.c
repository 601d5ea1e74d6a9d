/* Start-up, and a machine with one CPU. The loader has turned the MMU on. */
#include "hv/arm64/main.h"

#include "hv/arm64/switch.h"
#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/machine.h"
#include "hv/pages.h"
#include "hv/paging.h"
#include "hv/scenario.h"
#include "hv/vmm_space.h"

/* The debug and performance registers are not switched, so the guest may not have them. */
#define MDCR_COUNTERS  0x1f
#define MDCR_TRAP_BOTH (BIT(6) | BIT(9) | BIT(10) | BIT(11))

const struct boot_record *boot_record;

static void set_controls(void)
{
    WRITE_SYSTEM(sctlr_el2, READ_SYSTEM(sctlr_el2) | SCTLR_WXN);
    WRITE_SYSTEM(vtcr_el2, VTCR_FROM_LEVEL_1 | el2_table_control());
    WRITE_SYSTEM(mdcr_el2, (READ_SYSTEM(mdcr_el2) & MDCR_COUNTERS) | MDCR_TRAP_BOTH);
    WRITE_SYSTEM(hstr_el2, 0);
    WRITE_SYSTEM(cnthctl_el2, CNTHCTL_COUNTER);
    WRITE_SYSTEM(cntvoff_el2, 0);
    WRITE_SYSTEM(vpidr_el2, READ_SYSTEM(midr_el1));
    WRITE_SYSTEM(vmpidr_el2, READ_SYSTEM(mpidr_el1));
}

/* EL2 cannot use the VMM's tables, so it has guest RAM in its own, at the same address. */
static void map_guest_ram(const struct boot_record *boot)
{
    uint64_t size = 0;

    for (uint64_t i = 0; i < boot->scenario_count; i++)
        size = MAX(size, boot->scenarios[i].ram_size);
    paging_map(kernel_space, VMM_RAM_AT, boot->ram_physical, size, PAGE_KERNEL_DATA);
}

void start_cpu(const struct boot_record *boot)
{
    boot_record = boot;
    machine = &boot->machine;

    WRITE_SYSTEM(vbar_el2, vmm_vectors);
    pages_init(boot);
    paging_init(boot);
    set_controls();
    map_guest_ram(boot);
    machine_init();
    log_line("EL2 on %s", boot->cpu.name);
    scenarios_run(boot);
}

struct cpu *this_cpu(void)
{
    return &cpus[0];
}

uint64_t clock_now(void)
{
    return READ_SYSTEM(cntvct_el0);
}

/* A sleeping CPU polls: the scheduler reads the clock on every turn. */
void cpu_sleep(enum idle_depth depth, bool sibling_online)
{
    (void)depth;
    (void)sibling_online;
    spin_pause();
}

void cpu_raise_nmi(const struct cpu *cpu)
{
    (void)cpu;
}

void cpu_interrupt(const struct cpu *cpu)
{
    (void)cpu;
}

/* The timer's is the only one, and the scheduler ends it by setting the timer again. */
void interrupts_take(void)
{
}
