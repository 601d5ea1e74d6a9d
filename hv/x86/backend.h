/*
 * What a vendor's virtualization extension must provide. It decodes exits and moves state; what
 * to do about them is decided in shared code.
 */
#ifndef HV_X86_BACKEND_H
#define HV_X86_BACKEND_H

#include "hv/guest.h"
#include "hv/x86/host.h"

enum exit_kind {
    EXIT_TO_VMM,    /* record->exit is filled in */
    EXIT_PORT,      /* the same, for a plain IN or OUT */
    EXIT_INTERRUPT, /* one of the host's may be pending */
    EXIT_CPUID,     /* already retired, since it cannot fail */
    EXIT_RDMSR,
    EXIT_WRMSR,
    EXIT_XSETBV,
    EXIT_NO_EFFECT, /* an instruction that is simply stepped over */
    EXIT_UNDEFINED, /* one that the guest does not have: #UD */
    EXIT_FORBIDDEN, /* #GP */
    EXIT_RESUME,    /* nothing is left to do */
};

struct backend_features {
    const char *description;
    uint64_t ram_flags; /* of a page-table leaf that maps guest RAM */

    /* Instructions that work in a guest only if the backend can enable them. */
    bool rdtscp;
    bool invpcid;
};

/* BACKEND(run, vcpu) is vmx_run(vcpu) or svm_run(vcpu). A pointer would be an indirect branch. */
#define BACKEND(name, ...)           (use_svm ? svm_##name(__VA_ARGS__) : vmx_##name(__VA_ARGS__))
#define BOTH_HAVE(result, name, ...) result vmx_##name(__VA_ARGS__), svm_##name(__VA_ARGS__)

extern bool use_svm;

/* Turns the extension on for this CPU, or ends with what is missing. */
BOTH_HAVE(struct backend_features, enable, void);

/* On the CPU that runs the guest. The first two make it the one that the other functions act on. */
BOTH_HAVE(void, create, struct vcpu *vcpu, uint64_t ram_tables);
BOTH_HAVE(void, load, struct vcpu *vcpu);
BOTH_HAVE(void, destroy, struct vcpu *vcpu);

/* An exit that nothing can serve stops the guest instead of returning. */
BOTH_HAVE(enum exit_kind, run, struct vcpu *vcpu);

/* Completes the instruction that exited, or one of the given length. */
BOTH_HAVE(void, retire, struct vcpu *vcpu);
BOTH_HAVE(void, skip, struct vcpu *vcpu, uint64_t length);

/* `address` becomes CR2 if the exception is a page fault. */
BOTH_HAVE(void, raise, struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address);

/* False if the guest cannot take it now: it then exits with VMM_EXIT_WINDOW as soon as it can. */
BOTH_HAVE(bool, interrupt, struct vcpu *vcpu, uint8_t vector);

BOTH_HAVE(void, get_state, const struct vcpu *vcpu, struct x86_state *state);
BOTH_HAVE(void, set_state, struct vcpu *vcpu, const struct x86_state *state);
BOTH_HAVE(uint64_t, cr4, const struct vcpu *vcpu);

/* Hands vcpu->pat and vcpu->tsc_offset to the hardware. */
BOTH_HAVE(void, load_msrs, struct vcpu *vcpu);

/* Behind the timer interrupt: the loaded guest exits when it has run that long, a 32-bit count. */
void vmx_preempt_after(uint64_t ticks);

/*
 * Calls a vendor's enter.asm, which takes the vcpu in RBX and keeps no other register. So the
 * compiler saves its own once for the whole run loop, and not on each trip to the guest.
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

BOTH_HAVE(void, enter, struct vcpu *vcpu);

/* The rest is what the backends share, in backend.c. */

/* The bits that the guest may set, following from its CPUID. */
extern struct guest_features {
    uint64_t cr4;
    uint64_t xcr0;
    bool has_tsc_aux;
} guest_features;

/* The MSRs that cause no exit, in turn: returns false past the last. */
bool guest_msr_owned(size_t index, uint32_t *msr);

/* An owned MSR's position in either vendor's map: the low range first, then the high one. */
size_t guest_msr_place(uint32_t msr);

/*
 * Delivering #DB or #AC can raise the same again for ever, and the CPU takes no interrupt
 * meanwhile. So a backend intercepts both, hands them back, and returns EXIT_INTERRUPT to let the
 * host's in.
 */
#define INTERCEPTED_EXCEPTIONS (BIT(VECTOR_DB) | BIT(VECTOR_AC) | BIT(VECTOR_MC))

/* Both vendors describe an event to inject in the same 32 bits. */
#define EVENT_VALID (1U << 31) /* with a vector and no more, it is an interrupt */
uint32_t exception_event(uint8_t vector, uint64_t cr0);

/* Stops the guest if it left its RAM while that event was delivered: no instruction is to blame. */
void vcpu_require_no_event(uint64_t event, uint64_t address);
noreturn void vcpu_state_rejected(const struct x86_state *state);

#endif
