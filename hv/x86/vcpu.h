/* The guest's processor, as far as it is the same for every vendor. */
#ifndef HV_X86_VCPU_H
#define HV_X86_VCPU_H

#include "abi/vmm.h"
#include "lib/base.h"

#define GUEST_MSR_COUNT 11

/* An XSAVE area with room for x87, SSE and AVX. With a zero header it holds their first values. */
struct guest_fpu {
    _Alignas(64) uint8_t x87_control[24];
    uint32_t mxcsr;
    uint8_t rest[996];
    uint64_t xcr0;
    uint32_t pkru;
};

/* The host has no use for these, so they stay in the CPU until another thread needs it. */
struct live_registers {
    struct guest_fpu fpu;
    uint64_t msrs[GUEST_MSR_COUNT];
    uint64_t cr2, dr0, dr1, dr2, dr3, dr6;
};

struct vcpu {
    struct vmm_record *record; /* holds the general registers whenever the guest is not running */
    bool guarded;  /* entry and exit have an RSB step or a change of SPEC_CTRL to make */
    bool has_apic; /* the VMM emulates one */
    uint32_t collected_port;
    uint32_t spec_ctrl;
    uint64_t pat;
    uint64_t tsc_offset;
    struct {
        uint64_t vmcs; /* physical */
        uint64_t cr8;
    } vmx;
    struct {
        struct vmcb *vmcb;
        uint64_t vmcb_physical;
        uint64_t host_state; /* physical: what VMLOAD restores after an exit */
    } svm;
    struct live_registers live;
};

/* Another thread of the VMM can write the record, so the compiler must not read this twice. */
static inline uint64_t vcpu_edx_eax(const struct vcpu *vcpu)
{
    const uint64_t *gpr = vcpu->record->gpr;
    return hide_from_compiler(gpr[X86_RDX] << 32 | (uint32_t)gpr[X86_RAX]);
}

/* Gives a zeroed vcpu its first values. */
void vcpu_reset(struct vcpu *vcpu);
void vcpu_set_spec_ctrl(struct vcpu *vcpu, uint32_t value);

/*
 * Delivering #DB or #AC can raise the same again for ever, and the CPU takes no interrupt
 * meanwhile. So a backend intercepts both, hands them back, and returns EXIT_INTERRUPT to let the
 * host's in.
 */
#define INTERCEPTED_EXCEPTIONS (BIT(VECTOR_DB) | BIT(VECTOR_AC) | BIT(VECTOR_MC))

/* For the backends. Both vendors describe an event to inject in the same 32 bits. */
#define EVENT_VALID (1U << 31) /* with a vector and no more, it is an interrupt */
uint32_t exception_event(uint8_t vector, uint64_t cr0);

/* Stops the guest if it left its RAM while that event was delivered: no instruction is to blame. */
void vcpu_require_no_event(uint64_t event, uint64_t address);
noreturn void vcpu_state_rejected(const struct vcpu *vcpu);

#endif
