#include "hv/scenario.h"

#include "abi/lab.h"
#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/machine.h"
#include "hv/pages.h"
#include "hv/paging.h"
#include "hv/vmm_space.h"
#include "hv/x86/backend.h"
#include "hv/x86/defence.h"
#include "lib/format.h"

static struct cpu *this_cpu;
static const struct boot_record *boot_record;
static const struct boot_scenario *current;

static void log_lines(const char *text)
{
    for (const char *end = text; *end != '\0'; end++) {
        if (*end == '\n') {
            log_line("%.*s", (int)(end - text), text);
            text = end + 1;
        }
    }
}

static void set_defence(void)
{
    const struct boot_decision *decision = &current->decision;
    uint64_t ram = boot_record->ram_physical;

    log_lines(decision->notes);
    bool in_force = defence_apply(decision);
    log_lines(in_force ? decision->verdict
                       : "VMSCAPE: Vulnerable\n"
                         "IBPB was chosen, but this CPU refuses it: the VMM runs unmitigated.\n");
    log_record(LAB_LOG_SCENARIO "defence=%s profile=%s clear=%lx-%lx ram=%lx-%lx",
               in_force ? decision->defence_name : "none", decision->profile_name,
               (uint64_t)clear_bhb, (uint64_t)clear_bhb_end, ram, ram + current->ram_size);
}

static noreturn void start_current(void)
{
    paging_switch(NULL);
    pages_release();
    set_defence();

    struct vmm_record *record = vmm_space_enter(current, boot_record->ram_physical);
    uint64_t *guest_space = pages_take(PAGE_SIZE);
    paging_map(guest_space, 0, boot_record->ram_physical, current->ram_size, PAGE_GUEST_RAM);
    vcpu_reset(this_cpu, record, to_physical(guest_space));

    /* The stack is as a call would leave it, with room for a return address. */
    enter_vmm(this_cpu, current->vmm_entry, VMM_STACK_TOP - sizeof(uint64_t), VMM_START_AT);
}

void scenarios_run(struct cpu *cpu, const struct boot_record *boot)
{
    this_cpu = cpu;
    boot_record = boot;
    current = &boot->scenarios[0];
    pages_keep();
    start_current();
}

void scenario_guest_ready(void)
{
    if (current->trace)
        trace_switch(true);
}

void scenario_stop(enum vmm_stop how, uint8_t status, const char *reason)
{
    console_drain();
    if (current->trace)
        trace_switch(false);
    log_record(LAB_LOG_STOP "%u %u %s", how, status, reason);
    backend_destroy(&this_cpu->vcpu);
    defence_change_guest(this_cpu);

    if (++current < &boot_record->scenarios[boot_record->scenario_count])
        start_current();
    log_record(LAB_LOG_DONE);
    machine_halt();
}

void scenario_fault(const char *pattern, ...)
{
    char reason[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, pattern);
    vformat(reason, sizeof(reason), pattern, arguments);
    va_end(arguments);
    scenario_stop(VMM_STOP_FAULT, 0, reason);
}
