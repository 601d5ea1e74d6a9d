/* The guest's processor, as far as it is the same for every vendor. */
#ifndef HV_X86_VCPU_H
#define HV_X86_VCPU_H

#include "abi/vmm.h"
#include "lib/base.h"

struct vcpu {
    struct vmm_record *record; /* holds the general registers whenever the guest is not running */
    bool has_state;
    bool guarded; /* entry and exit have an RSB step or a change of SPEC_CTRL to make */
    uint32_t collected_port;
    uint64_t spec_ctrl;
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
};

struct cpu;

/* Gives the CPU a new guest, with nothing left of the last. `ram_tables` is physical. */
void vcpu_reset(struct cpu *cpu, struct vmm_record *record, uint64_t ram_tables);
void vcpu_set_spec_ctrl(struct vcpu *vcpu, uint64_t value);

/* Returns when record->exit holds something for the VMM. */
void run_guest(struct cpu *cpu);

/* On behalf of the VMM. Each returns false if its arguments are bad. */
bool vcpu_set_state(struct vcpu *vcpu, const struct x86_state *state);
bool vcpu_skip(struct vcpu *vcpu, uint64_t length);
bool vcpu_raise(struct vcpu *vcpu, uint64_t vector, uint64_t error_code, uint64_t address);

/* For the backends. Both vendors describe an exception to inject in the same 32 bits. */
uint32_t exception_event(uint8_t vector, uint64_t cr0);
noreturn void vcpu_state_rejected(const struct vcpu *vcpu);

#endif
