/* The guest's stack, whose pointer an emulated instruction keeps in the record. */
#ifndef VMM_USER_X86_CPU_STACK_H
#define VMM_USER_X86_CPU_STACK_H

#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/cpu/operand.h"
#include "vmm-user/x86/cpu/state.h"

/* Locates the slot that a push writes or a pop reads, and moves `rsp` unless that faults. */
static inline bool stack_locate(struct operand *slot, const struct x86_state *state, uint64_t *rsp,
                                uint8_t size, enum vmm_access access)
{
    bool big = state->segment[X86_SS].attributes & SEGMENT_BIG;
    uint8_t width = in_64_bit_mode(state) ? 8 : big ? 4 : 2;
    uint64_t moved = access == VMM_ACCESS_WRITE ? *rsp - size : *rsp + size;
    uint64_t offset = low_bytes(access == VMM_ACCESS_WRITE ? moved : *rsp, width);

    if (!operand_locate(slot, state, X86_SS, offset, size, access))
        return false;
    set_register(rsp, width, moved);
    return true;
}

#endif
