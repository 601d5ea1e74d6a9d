#include "boot/machine.h"

#include "lib/x86.h"

static const char *vmx_problem(void)
{
    uint64_t control = rdmsr(MSR_FEATURE_CONTROL);
    if ((control & FEATURE_CONTROL_LOCKED) && !(control & FEATURE_CONTROL_VMX))
        return "virtualization is locked off: enable Intel VT-x in the firmware settings";
    return NULL;
}

const char *machine_problem(void)
{
    if (!(cpuid(1, 0).ecx & CPUID_1_ECX_VMX))
        return "this CPU does not offer Intel VT-x";
    if (!(cpuid(1, 0).ecx & CPUID_1_ECX_XSAVE))
        return "this CPU is too old: it has no XSAVE";
    if (!(cpuid(CPUID_EXTENDED + 1, 0).edx & CPUID_X1_EDX_NX))
        return "the no-execute bit is off: enable it (XD or NX) in the firmware settings";
    if (READ_REGISTER(cr4) & CR4_LA57)
        return "the firmware uses 5-level paging, which Airlock does not: turn it off";
    return vmx_problem();
}
