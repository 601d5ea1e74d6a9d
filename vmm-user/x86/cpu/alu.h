/* The arithmetic of an emulated instruction. */
#ifndef VMM_USER_X86_CPU_ALU_H
#define VMM_USER_X86_CPU_ALU_H

#include "lib/base.h"

/* Each line is in the order in which instructions number that group. */
// clang-format off
enum alu_operation {
    ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP,
    ALU_ROL, ALU_ROR, ALU_RCL, ALU_RCR, ALU_SHL, ALU_SHR, ALU_SAL, ALU_SAR,
    ALU_NOT, ALU_NEG, ALU_MUL, ALU_IMUL_WIDE, ALU_DIV, ALU_IDIV,
    ALU_BT, ALU_BTS, ALU_BTR, ALU_BTC,
    ALU_INC, ALU_DEC,

    ALU_MOV, ALU_MOVBE, ALU_XCHG, ALU_XADD, ALU_CMPXCHG, ALU_TEST, ALU_IMUL, ALU_SHLD, ALU_SHRD,
    ALU_BSF, ALU_BSR, ALU_TZCNT, ALU_LZCNT, ALU_POPCNT,
};
// clang-format on

/* Whole registers, of which the operation takes `size` bytes and changes what it usually does. */
struct alu {
    uint8_t size;
    uint64_t left, right; /* the destination and the source */
    uint8_t count;        /* of a shift */
    uint64_t rax, rdx;
    uint64_t rflags;
};

/* Returns false for a division error, which changes nothing. */
bool alu_run(struct alu *alu, enum alu_operation operation);

/* `condition` is the low four bits of the opcode of CMOVcc or SETcc. */
bool alu_condition_holds(uint64_t rflags, uint32_t condition);

#endif
