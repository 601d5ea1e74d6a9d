/*
 * Decodes the guest's next instruction as far as its first opcode byte. VMX can report some of
 * this with the exit, but not every SVM processor does, so the VMM reads the bytes itself.
 */
#ifndef VMM_USER_X86_CPU_INSTRUCTION_H
#define VMM_USER_X86_CPU_INSTRUCTION_H

#include "abi/vmm.h"
#include "lib/base.h"

#define REX_WIDE     0x08
#define REX_REGISTER 0x04

struct instruction {
    uint8_t opcode;
    uint8_t length;       /* of all that has been fetched */
    uint8_t address_size; /* 2, 4 or 8 bytes */
    uint8_t operand_size; /* the same, for an opcode that is not for single bytes */
    uint8_t rex;          /* the prefix, or 0 */
    bool repeated;
    enum x86_segment_name segment; /* DS, unless a prefix overrides it */
    const uint8_t *last_byte;
};

/* Both return false after raising an exception in the guest. */
bool instruction_decode(struct instruction *instruction, const struct x86_state *state);

/* Takes the instruction's next `size` bytes, as a little-endian number. */
bool instruction_fetch(struct instruction *instruction, const struct x86_state *state, uint8_t size,
                       uint64_t *value);

#endif
