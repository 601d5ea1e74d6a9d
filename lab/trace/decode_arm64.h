/* A64 instructions, as far as a reader of an emulator's log must know them. */
#ifndef LAB_TRACE_DECODE_ARM64_H
#define LAB_TRACE_DECODE_ARM64_H

#include "lab/trace/decode.h"

#define A64_REGISTER    0x1f /* the lowest five bits name one; this number is the zero register */
#define A64_MSR_HCR_EL2 0xd51c1100

uint32_t arm64_word_of(const struct instruction *instruction);

/* The register whose value the decoder will want in `operand`. */
uint32_t arm64_operand_of(const struct instruction *instruction);

#endif
