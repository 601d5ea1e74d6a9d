/* The ways into ring 0, as ring3.asm builds them. */
#ifndef HV_X86_TRAPS_H
#define HV_X86_TRAPS_H

#include "lib/base.h"

#define TRAP_STUB_SIZE 16

/* Only the registers that C code may destroy: it keeps the other six by itself. */
struct frame {
    uint64_t r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax;
    uint64_t rip, cs, rflags, rsp, ss;
};

/* All of the host's interrupts arrive as this one. */
#define TRAP_INTERRUPT VECTOR_EXCEPTION_COUNT

extern const uint8_t trap_stubs[], trap_stubs_end[], call_entry[], to_ring3[];

void handle_trap(struct frame *frame, uint64_t vector, uint64_t error_code);

#endif
