/* The string instructions, which move or compare one element after another. */
#ifndef VMM_USER_X86_CPU_STRING_IO_H
#define VMM_USER_X86_CPU_STRING_IO_H

#include "vmm-user/x86/cpu/instruction.h"

/* Elements for one exit. A longer REP then runs again, as it would after an interrupt. */
#define STRING_IO_BATCH 4096

/* INS and OUTS. */
void string_io_emulate(const struct vmm_exit *exit);

/* MOVS, CMPS, STOS, LODS and SCAS. Returns false, and does nothing, for any other instruction. */
bool string_emulate(struct instruction *instruction);

#endif
