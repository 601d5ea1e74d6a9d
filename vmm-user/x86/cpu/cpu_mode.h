/* What a guest's registers say about the mode that it runs in. */
#ifndef VMM_USER_X86_CPU_CPU_MODE_H
#define VMM_USER_X86_CPU_CPU_MODE_H

#include "lib/x86_state.h"

/* Protected or compatibility mode, where segments come from descriptors and so have types. */
static inline bool uses_descriptors(const struct x86_state *state)
{
    return (state->cr0 & CR0_PE) && !(state->rflags & RFLAGS_VM);
}

static inline bool in_user_mode(const struct x86_state *state)
{
    return privilege_level(state) == 3;
}

#define LOWER_HALF_END BIT(47)

static inline bool is_canonical(uint64_t linear)
{
    return linear < LOWER_HALF_END || linear >= -LOWER_HALF_END;
}

#define INTEL_EBX 0x756e6547 /* "Genu", in CPUID's leaf 0 */

static inline bool cpu_is_intel(void)
{
    return cpuid(0, 0).ebx == INTEL_EBX;
}

#endif
