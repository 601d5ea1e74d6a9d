/* Hands an x86 guest's exit to whatever serves it. */
#ifndef VMM_USER_X86_CPU_EXITS_H
#define VMM_USER_X86_CPU_EXITS_H

#include "abi/lab.h"
#include "vmm-user/bus.h"
#include "vmm-user/core.h"
#include "vmm-user/x86/cpu/state.h"
#include "vmm-user/x86/cpu/string_io.h"

#define COLLECTED_PORT (LAB_PORT_SINK + SINK_COLLECTED)

void handle_collected(struct vmm_collected *collected);

static inline void handle_port(const struct vmm_exit *exit, uint64_t *rax)
{
    if (LIKELY(exit->access == VMM_ACCESS_WRITE))
        bus_write(exit->port, exit->size, (uint32_t)*rax);
    else
        set_register(rax, exit->size, bus_read(exit->port, exit->size));
}

/*
 * Each taken branch between an exit and its device pushes one of the guest's branches out of the
 * predictor's history. Port writes get the straight path, or it would hide what the lab measures.
 */
static inline void handle_exit(struct vmm_record *record)
{
    const struct vmm_exit *exit = &record->exit;

    if (UNLIKELY(record->collected.count != 0))
        handle_collected(&record->collected);

    if (LIKELY(exit->kind == VMM_EXIT_PORT))
        handle_port(exit, &record->gpr[X86_RAX]);
    else if (exit->kind == VMM_EXIT_PORT_STRING)
        string_io_emulate(exit);
    else
        core_handle_exit(exit);
}

#endif
