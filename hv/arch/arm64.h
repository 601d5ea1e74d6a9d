/* arm64's part of a CPU and of a thread. hv/arch.h says what belongs here. */
#ifndef HV_ARCH_ARM64_H
#define HV_ARCH_ARM64_H

#include "abi/vmm.h"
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

struct arch_cpu {
    uint64_t vmm_vttbr;
};

#endif
