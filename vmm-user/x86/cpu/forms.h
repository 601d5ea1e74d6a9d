/* Which instructions with ModR/M or an absolute address the VMM emulates, and what they do. */
#ifndef VMM_USER_X86_CPU_FORMS_H
#define VMM_USER_X86_CPU_FORMS_H

#include "vmm-user/x86/cpu/alu.h"
#include "vmm-user/x86/cpu/instruction.h"

/* Where an operand comes from. */
enum place {
    NOWHERE,
    MEMORY, /* of the operand size, or of the size that the next three name */
    MEMORY_8,
    MEMORY_16,
    MEMORY_32,
    REGISTER,
    SELECTOR, /* of the segment register that ModR/M names */
    MACHINE_STATUS,
    IMMEDIATE,   /* of the operand size, but at most 4 bytes */
    IMMEDIATE_8, /* both are extended by their sign */
    CONDITION,   /* 1 if the opcode's holds */
    ONE,
    CL,
};

enum form_trait {
    BYTES_IF_EVEN = 1 << 0, /* the opcode comes as a pair */
    ABSOLUTE = 1 << 1,      /* an address follows in place of ModR/M, and the register is RAX */
    SIGNED = 1 << 2,        /* the memory operand is extended by its sign */
    CONDITIONAL = 1 << 3,   /* the destination keeps its value unless the condition holds */
    BY_OPCODE = 1 << 4,     /* bits 5:3 of the opcode count on from the operation */
    WITH_REP = 1 << 5,
    ONLY_64_BIT = 1 << 6,
};

struct form {
    uint32_t opcode;
    uint8_t free_bits; /* of the opcode */
    uint8_t digits;    /* ModR/M's register field, a bit for each value that is this form; or 0 */
    uint8_t operation; /* enum alu_operation; each further digit has the next one */
    uint8_t left, right, third; /* enum place. The third is a shift's count, or IMUL's factor */
    uint8_t traits;
};

/* Whether any form has this opcode, and with ModR/M. */
bool form_has_modrm(const struct instruction *instruction);

/* NULL if there is none. Where there is ModR/M, it has been fetched. */
const struct form *form_find(const struct instruction *instruction);

enum alu_operation form_operation(const struct form *form, const struct instruction *instruction);

/* For an instruction that has no form, as in "an x87 instruction". */
const char *form_describe(const struct instruction *instruction);

#endif
