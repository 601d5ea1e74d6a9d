/*
 * A memory operand of an emulated instruction. It is first located, which may fault, and then read
 * or written, which cannot. So an instruction that faults has had no effect on any device.
 */
#ifndef VMM_USER_X86_CPU_OPERAND_H
#define VMM_USER_X86_CPU_OPERAND_H

#include "abi/vmm.h"
#include "lib/base.h"

/* It may straddle two pages, and each part may be RAM or a device. */
struct operand {
    uint8_t size, first_size;
    uint64_t first, second; /* guest-physical */
    uint64_t breakpoints;   /* those that it hits, as DR6 has them */
};

/* Both return false after raising an exception in the guest. */
bool operand_locate(struct operand *operand, const struct x86_state *state,
                    enum x86_segment_name segment, uint64_t offset, uint8_t size,
                    enum vmm_access access);

/* For the processor's own accesses to descriptors and TSSs, which are always a supervisor's. */
bool operand_locate_system(struct operand *operand, const struct x86_state *state, uint64_t linear,
                           uint8_t size, enum vmm_access access);

/* At most 8 bytes, from `at` on. Where nothing answers, they read as all ones. */
uint64_t operand_read(const struct operand *operand, uint8_t at, uint8_t size);
void operand_write(const struct operand *operand, uint8_t at, uint8_t size, uint64_t value);

#endif
