/* Lets a test guest survive the exceptions that it provokes, in ring 0 of long mode. */
#ifndef TESTS_GUESTS_SUPPORT_TRAPS_H
#define TESTS_GUESTS_SUPPORT_TRAPS_H

#include "tests/guests/support/cpu.h"

#define NO_TRAP      0xff
#define STEPS_KEPT   8
#define TRAP_VECTORS 128

struct traps {
    uint64_t resume; /* where to go after a fault; if 0, the fault ends the guest as a failure */
    uint64_t vector; /* of the last fault */
    uint64_t error_code;
    uint64_t step_count; /* debug traps are only noted, and the guest carries on */
    uint64_t step_rip[STEPS_KEPT];
    uint64_t first_step_dr6;
    uint64_t rflags; /* as the last fault or first debug trap pushed them */
    void (*on_interrupt)(uint64_t vector, uint64_t rip); /* and on an NMI */
    void (*on_debug_trap)(void);
};

extern volatile struct traps traps;

void traps_init(void);

/* Runs the assembly text with those values in RAX, RCX and RDX. Gives the vector, or NO_TRAP. */
#define TRY(text, rax, rcx, rdx)                                                                   \
    __extension__({                                                                                \
        uint64_t rax_ = (rax);                                                                     \
        uint64_t rcx_ = (rcx);                                                                     \
        uint64_t rdx_ = (rdx);                                                                     \
        traps.vector = NO_TRAP;                                                                    \
        __asm__ volatile("movq $1f, %[resume]; " text "; 1: movq $0, %[resume]"                    \
                         : "+a"(rax_), "+c"(rcx_), "+d"(rdx_), [resume] "=m"(traps.resume)         \
                         :                                                                         \
                         : "memory", "cc");                                                        \
        traps.vector;                                                                              \
    })

#define TRY_WRITE_REGISTER(name, value) TRY("mov %%rax, %%" #name, value, 0, 0)

#endif
