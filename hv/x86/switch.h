/* Calls a vendor's enter.asm. */
#ifndef HV_X86_SWITCH_H
#define HV_X86_SWITCH_H

#include "hv/x86/vcpu.h"

/*
 * The routine takes the vcpu in RBX and keeps no other register. So the compiler saves its own once
 * for the whole run loop, and not on each trip to the guest.
 */
#if __STDC_HOSTED__
/* On the host, a unit test plays the processor. */
#define ENTER_GUEST(routine, vcpu) routine(vcpu)
#else
#define ENTER_GUEST(routine, vcpu)                                                                 \
    __asm__ volatile("call %P1"                                                                    \
                     :                                                                             \
                     : "b"(vcpu), "i"(routine)                                                     \
                     : "rax", "rcx", "rdx", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12",  \
                       "r13", "r14", "r15", "cc", "memory")
#endif

void vmx_enter(struct vcpu *vcpu);
void svm_enter(struct vcpu *vcpu);

/* Where the CPU comes back to, and where vmx_enter goes if it never left. */
extern const uint8_t vmx_exit[];
noreturn void vmx_entry_refused(void);

#endif
