/* What the guest is told about its CPU. Whatever is advertised works; the rest is hidden. */
#ifndef HV_X86_GUEST_CPUID_H
#define HV_X86_GUEST_CPUID_H

#include "hv/x86/vcpu.h"

/* Instructions that work in a guest only if the backend can enable them. */
struct backend_features {
    const char *description;
    bool rdtscp;
    bool invpcid;
};

/* The bits that the guest may set, following from its CPUID. */
struct guest_features {
    uint64_t cr4;
    uint64_t xcr0;
    bool has_tsc_aux;
};

extern struct guest_features guest_features;

void guest_cpuid_init(struct backend_features backend);
void guest_cpuid(struct vcpu *vcpu);

#endif
