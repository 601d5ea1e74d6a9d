/*
 * What a vendor's virtualization extension must provide. It decodes exits and moves state; what
 * to do about them is decided in shared code.
 */
#ifndef HV_X86_BACKEND_H
#define HV_X86_BACKEND_H

#include "hv/x86/guest_cpuid.h"
#include "hv/x86/vcpu.h"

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

/* Turns the extension on for this CPU, or ends with what is missing. */
struct backend_features backend_enable(void);

/* The bits of a page-table leaf that maps guest RAM. backend_enable sets them. */
extern uint64_t backend_ram_flags;

/* On the CPU that runs the guest. The first two make it the one that the other functions act on. */
void backend_create(struct vcpu *vcpu, uint64_t ram_tables);
void backend_load(struct vcpu *vcpu);
void backend_destroy(struct vcpu *vcpu);

/* Behind the timer interrupt: the loaded guest exits when it has run that long, a 32-bit count. */
void backend_preempt_after(uint64_t ticks);

/* An exit that nothing can serve stops the guest instead of returning. */
enum exit_kind backend_run(struct vcpu *vcpu);

/* Completes the instruction that exited, or one of the given length. */
void backend_retire(struct vcpu *vcpu);
void backend_skip(struct vcpu *vcpu, uint64_t length);

/* `address` becomes CR2 if the exception is a page fault. */
void backend_raise(struct vcpu *vcpu, uint8_t vector, uint32_t error_code, uint64_t address);

/* False if the guest cannot take it now: it then exits with VMM_EXIT_WINDOW as soon as it can. */
bool backend_interrupt(struct vcpu *vcpu, uint8_t vector);

void backend_get_state(const struct vcpu *vcpu, struct x86_state *state);
void backend_set_state(struct vcpu *vcpu, const struct x86_state *state);
uint64_t backend_cr4(const struct vcpu *vcpu);

/* Hands vcpu->pat and vcpu->tsc_offset to the hardware. */
void backend_load_msrs(struct vcpu *vcpu);

#endif
