/* The guest's MSRs. A few are its own outright; the others are emulated, or do not exist. */
#ifndef HV_X86_GUEST_MSR_H
#define HV_X86_GUEST_MSR_H

#include "hv/x86/host.h"
#include "hv/x86/vcpu.h"

#define GUEST_EFER (EFER_SCE | EFER_LME | EFER_LMA | EFER_NXE)

/* The MSRs that cause no exit, in turn: returns false past the last. */
bool guest_msr_owned(size_t index, uint32_t *msr);

/* An owned MSR's position in either vendor's map: the low range first, then the high one. */
size_t guest_msr_place(uint32_t msr);

void guest_msr_save(uint64_t values[GUEST_MSR_COUNT]);
void guest_msr_load(const uint64_t values[GUEST_MSR_COUNT]);

/* Both return false if the guest is owed a #GP. */
bool guest_rdmsr(struct vcpu *vcpu);
bool guest_wrmsr(struct vcpu *vcpu);

#endif
