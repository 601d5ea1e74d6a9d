/*
 * A memory operand of an emulated instruction. It is first located, which may fault, and then read
 * or written, which cannot. So an instruction that faults has had no effect on any device.
 */
#ifndef VMM_USER_X86_CPU_OPERAND_H
#define VMM_USER_X86_CPU_OPERAND_H

#include "abi/vmm.h"
#include "lib/base.h"

/* Each byte has its own pointer, as an operand may straddle two pages. */
struct operand {
    uint8_t size;
    uint8_t *bytes[sizeof(uint32_t)];
};

/* `size` is 1, 2 or 4. Returns false after raising an exception in the guest. */
bool operand_locate(struct operand *operand, const struct x86_state *state,
                    enum x86_segment_name segment, uint64_t offset, uint8_t size,
                    enum vmm_access access);

uint32_t operand_read(const struct operand *operand);
void operand_write(const struct operand *operand, uint32_t value);

#endif
