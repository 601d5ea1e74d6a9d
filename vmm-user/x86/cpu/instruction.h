/*
 * The guest's next instruction, from its decoding to its end. VMX can report some of this with the
 * exit, but not every SVM processor does, so the VMM reads the bytes itself.
 */
#ifndef VMM_USER_X86_CPU_INSTRUCTION_H
#define VMM_USER_X86_CPU_INSTRUCTION_H

#include "vmm-user/x86/cpu/operand.h"

enum {
    PREFIX_REPNE = 0xf2,
    PREFIX_REP = 0xf3,
    OPCODE_FROM_CR = 0x0f20,
    OPCODE_TO_CR = 0x0f22,
};

struct instruction {
    const struct x86_state *state; /* before it */

    uint32_t opcode;      /* with its escapes, as in 0x8b, 0x0fb6 or 0x0f38f0 */
    uint8_t length;       /* of all that has been fetched */
    uint8_t address_size; /* 2, 4 or 8 bytes */
    uint8_t operand_size; /* the same, for an opcode that is not for single bytes */
    uint8_t rex, repeat;  /* those prefixes, or 0 */
    bool locked;
    bool overridden;               /* by a prefix */
    enum x86_segment_name segment; /* of its memory operand */
    const uint8_t *last_byte;

    /* What ModR/M names: a register, or more of the opcode; and memory, or another register. */
    uint8_t reg;
    bool in_memory, from_rip;
    uint8_t other_reg;
    uint64_t offset;

    /* What it has done so far. The general registers, RSP too, change in the record. */
    uint64_t rflags;
    uint64_t breakpoints;
};

/* Whatever here returns false has raised an exception in the guest. */

/* As far as the opcode's end. */
bool instruction_decode(struct instruction *instruction);
bool instruction_fetch_modrm(struct instruction *instruction);

/* Takes the instruction's next `size` bytes, as a little-endian number. */
bool instruction_fetch(struct instruction *instruction, uint8_t size, uint64_t *value);

/* Locates the memory that ModR/M names, once the whole instruction has been fetched. */
bool instruction_locate(struct instruction *instruction, struct operand *operand, uint8_t size,
                        enum vmm_access access);

/* Each of the three ends it, with the debug trap that is then due. */
void instruction_retire(const struct instruction *instruction);
void instruction_jump(const struct instruction *instruction, uint64_t rip);
void instruction_suspend(const struct instruction *instruction); /* between two repetitions */

uint64_t instruction_end(const struct instruction *instruction);

#endif
