#include "hv/guest.h"

#include "abi/lab.h"
#include "hv/cpu.h"
#include "hv/pages.h"
#include "hv/paging.h"
#include "hv/scheduler.h"
#include "hv/thread.h"
#include "hv/vmm_space.h"
#include "lib/format.h"

#include <stdatomic.h>

static _Atomic uint32_t running;

void guest_start(struct guest *guest, const struct boot_guest *plan, uint32_t index,
                 uint64_t ram_physical)
{
    uint64_t *ram_tables = pages_take(PAGE_SIZE);

    guest->plan = plan;
    guest->index = index;
    paging_map(ram_tables, GUEST_RAM_AT, ram_physical, plan->ram_size, PAGE_GUEST_RAM);
    guest->ram_tables = to_physical(ram_tables);
    vmm_space_build(guest, ram_physical);
    guest->thread = thread_start(guest, &cpus[plan->cpu], plan->vmm_entry, VMM_STACK_TOP);
    running++;
}

bool guests_running(void)
{
    return running > 0;
}

void guest_end(struct guest *guest, enum vmm_stop how, uint8_t status, const char *reason)
{
    if (atomic_exchange(&guest->stopped, true))
        return;
    guest->how = how;
    guest->status = status;
    format(guest->reason, sizeof(guest->reason), "%s", reason);
    console_flush(&guest->console);
    if (guest->console.shared)
        log_line(LAB_LOG_GUEST "%u on CPU %u: %s", guest->index, guest->plan->cpu, reason);
    running--;
    cpus_interrupt_others();
}

void guest_stop(enum vmm_stop how, uint8_t status, const char *reason)
{
    guest_end(this_cpu()->loaded->guest, how, status, reason);
    scheduler_yield();
    fatal("a stopped guest was run again");
}

void guest_fault(const char *pattern, ...)
{
    char reason[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, pattern);
    vformat(reason, sizeof(reason), pattern, arguments);
    va_end(arguments);
    guest_stop(VMM_STOP_FAULT, 0, reason);
}
