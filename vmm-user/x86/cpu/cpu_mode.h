/* What a guest's registers say about the mode that it runs in. */
#ifndef VMM_USER_X86_CPU_CPU_MODE_H
#define VMM_USER_X86_CPU_CPU_MODE_H

#include "abi/vmm.h"
#include "lib/x86.h"

static inline bool in_64_bit_mode(const struct x86_state *state)
{
    return (state->efer & EFER_LMA) && (state->segment[X86_CS].attributes & SEGMENT_LONG);
}

/* Protected or compatibility mode, where segments come from descriptors and so have types. */
static inline bool uses_descriptors(const struct x86_state *state)
{
    return (state->cr0 & CR0_PE) && !(state->rflags & RFLAGS_VM);
}

static inline bool in_user_mode(const struct x86_state *state)
{
    return (state->segment[X86_SS].attributes >> SEGMENT_DPL_SHIFT & 3) == 3;
}

#endif
