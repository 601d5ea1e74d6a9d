/* The floating-point and vector registers, and XCR0. Only guests use them, so no exit saves them.
 */
#ifndef HV_X86_GUEST_FPU_H
#define HV_X86_GUEST_FPU_H

#include "hv/x86/vcpu.h"

#define XCR0_X87 BIT(0)
#define XCR0_SSE BIT(1)
#define XCR0_AVX BIT(2)

void guest_fpu_save(struct guest_fpu *fpu);
void guest_fpu_load(const struct guest_fpu *fpu);

/* Returns false if the guest is owed a #GP. */
bool guest_xsetbv(struct vcpu *vcpu);

#endif
