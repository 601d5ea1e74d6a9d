/* The instructions that ring 0 serves by itself: CPUID, RDMSR, WRMSR and XSETBV. */
#ifndef HV_X86_EMULATE_H
#define HV_X86_EMULATE_H

#include "hv/x86/backend.h"

#define GUEST_EFER (EFER_SCE | EFER_LME | EFER_LMA | EFER_NXE)

/* What the guest is told about its CPU. Whatever is advertised works; the rest is hidden. */
void guest_cpuid_init(struct backend_features backend);
void guest_cpuid(struct vcpu *vcpu);

/* These return false if the guest is owed a #GP. */
bool guest_rdmsr(struct vcpu *vcpu);
bool guest_wrmsr(struct vcpu *vcpu);
bool guest_xsetbv(struct vcpu *vcpu);

void vcpu_set_spec_ctrl(struct vcpu *vcpu, uint32_t value);

#endif
