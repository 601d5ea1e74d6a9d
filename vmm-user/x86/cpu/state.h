/* The calls that deal in an x86 guest's state. */
#ifndef VMM_USER_X86_CPU_STATE_H
#define VMM_USER_X86_CPU_STATE_H

#include "lib/x86.h"
#include "vmm-user/calls.h"
#include "vmm-user/registers.h"

static inline const struct x86_state *vmm_get_state(void)
{
    vmm_require(vmm_call_without_arguments(VMM_CALL_GET_STATE), "report the guest's state");
    return &vmm_record->state.x86;
}

static inline void vmm_set_state(const struct x86_state *state)
{
    vmm_record->state.x86 = *state;
    vmm_require(vmm_call_without_arguments(VMM_CALL_SET_STATE), "load the guest's state");
}

static inline void vmm_raise(enum x86_vector vector, uint32_t error_code, uint64_t cr2)
{
    vmm_require(vmm_call(VMM_CALL_EXCEPTION, vector, error_code, cr2), "raise an exception");
}

static inline void vmm_finish(uint64_t rip, uint64_t rflags, uint64_t debug_causes)
{
    vmm_require(vmm_call(VMM_CALL_FINISH, rip, rflags, debug_causes), "finish an instruction");
}

/* `bits` are enum vmm_serves. */
static inline void vmm_serve(uint64_t bits)
{
    vmm_require(vmm_call(VMM_CALL_SERVE, bits, 0, 0), "hand over a part of the processor");
}

/* Writing AL or AX keeps the rest of RAX, but writing EAX clears it. */
static inline void set_register(uint64_t *reg, uint8_t size, uint64_t value)
{
    uint64_t kept = size < sizeof(uint32_t) ? *reg - low_bytes(*reg, size) : 0;
    *reg = kept | low_bytes(value, size);
}

#endif
