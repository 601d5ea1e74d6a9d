/* x86's part of a CPU and of a thread. hv/arch.h says what belongs here. */
#ifndef HV_X86_ARCH_STATE_H
#define HV_X86_ARCH_STATE_H

#include "hv/x86/defence.h"
#include "hv/x86/tables.h"
#include "hv/x86/traps.h"
#include "hv/x86/vcpu.h"

#define GUEST_RAM_AT 0

struct arch_cpu {
    volatile uint32_t spec_ctrl; /* what the MSR holds; only set_spec_ctrl writes either */
    struct tss tss;
    _Alignas(16) uint8_t double_fault_stack[PAGE_SIZE];
};

static inline bool flush_is_selected(void)
{
    return defences.flush != DEFENCE_NONE;
}

#endif
