#include "vmm-user/core.h"

#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/halt.h"
#include "vmm-user/mmio.h"
#include "vmm-user/timer.h"

void core_init(const struct vmm_start *start)
{
    vmm_record = (struct vmm_record *)start->record;

    /* Later versions only add to the interface. */
    if (start->abi_version < VMM_ABI_VERSION)
        vmm_stop(VMM_STOP_REFUSED, 0, "the VMM needs interface version %u, but was offered %u",
                 VMM_ABI_VERSION, start->abi_version);

    guest_memory_init((void *)start->ram, start->ram_size);
    timers_init(start->ticks_per_second);
    mmio_detach_all();
    halt_remove_wakers();
}

void core_handle_exit(const struct vmm_exit *exit)
{
    switch (exit->kind) {
    case VMM_EXIT_MEMORY:
        guest_memory_fault(exit->address, exit->access);
    case VMM_EXIT_HALT:
        halt_guest();
        break;
    case VMM_EXIT_TIMER:
        timers_expire();
        break;
    case VMM_EXIT_COLLECTED: /* these two only ask for another turn of the loop */
    case VMM_EXIT_WINDOW:
        break;
    default:
        vmm_stop(VMM_STOP_FAULT, 0, "the VMM does not know exit kind %u", exit->kind);
    }
}
