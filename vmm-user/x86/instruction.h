/*
 * Decodes the guest's next instruction as far as its first opcode byte. VMX can report some of
 * this with the exit, but not every SVM processor does, so the VMM reads the bytes itself.
 */
#ifndef VMM_USER_X86_INSTRUCTION_H
#define VMM_USER_X86_INSTRUCTION_H

#include "abi/vmm.h"
#include "lib/base.h"

struct instruction {
    uint8_t opcode;
    uint8_t length;       /* of the prefixes and that one byte */
    uint8_t address_size; /* 2, 4 or 8 bytes */
    bool repeated;
    enum x86_segment_name segment; /* DS, unless a prefix overrides it */
};

/* Returns false after raising an exception in the guest. */
bool instruction_decode(struct instruction *instruction, const struct x86_state *state);

#endif
