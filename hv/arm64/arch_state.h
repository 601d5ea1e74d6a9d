/* arm64's part of a CPU and of a thread. hv/arch.h says what belongs here. */
#ifndef HV_ARM64_ARCH_STATE_H
#define HV_ARM64_ARCH_STATE_H

#include "abi/vmm.h"
#include "hv/arm64/layout.h"
#include "lib/arm64.h"

#define GUEST_RAM_AT ARM64_GUEST_RAM

/* The registers of EL1 that also govern EL0, and so must not be the guest's while the VMM runs. */
struct el0_controls {
    uint64_t sctlr, cntkctl, tpidr;
};

/* Its general registers are in the record, and its other system registers stay loaded. */
struct vcpu {
    struct vmm_record *record;
    struct arm64_state state;
    uint64_t sp_el0;
    struct el0_controls controls;
    uint64_t vttbr;
};

/* C code keeps X19 to X29 as they are. */
struct frame {
    _Alignas(16) uint64_t x[19];
    uint64_t x30, pc, pstate, sp;
};

_Static_assert(offsetof(struct frame, x[18]) == FRAME_X18 &&
                   offsetof(struct frame, pc) == FRAME_PC &&
                   offsetof(struct frame, sp) == FRAME_SP && sizeof(struct frame) == FRAME_SIZE,
               "layout.h is wrong");

struct arch_cpu {
    uint64_t vmm_vttbr;
};

/* Nothing is ever owed: the defence has run by the time that C code sees an exit. */
static inline bool flush_is_selected(void)
{
    return false;
}

#endif
