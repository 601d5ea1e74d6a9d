#ifndef TESTS_HOSTILE_X86_MSRS_H
#define TESTS_HOSTILE_X86_MSRS_H

#include "tests/guests/support/cpu.h"
#include "tests/hostile/campaign.h"

/* One that the hypervisor serves or relies on, one close to that, or any. */
static inline uint32_t odd_msr(void)
{
    static const uint32_t known[] = {
        0x10,                     /* TSC */
        0x1d9,                    /* DEBUGCTL */
        0x2ff,                    /* MTRR_DEF_TYPE */
        0x480,                    /* VMX_BASIC */
        0x830,                    /* the x2APIC's command register */
        0x1fff,       0xc0001fff, /* the ends of the bitmaps' ranges */
        0xc0010117,               /* SVM's host save area */
        0xc0010004,               /* AMD's counters, and its other MSRs that the VMM serves */
        0xc0010018,   MSR_APIC_BASE,   MSR_FEATURE_CONTROL, MSR_SPEC_CTRL,
        MSR_PRED_CMD, MSR_SYSENTER_CS, MSR_SYSENTER_EIP,    MSR_PAT,
        MSR_EFER,     MSR_LSTAR,       MSR_FMASK,           MSR_KERNEL_GS_BASE,
        MSR_TSC_AUX,
    };

    if (one_in(8))
        return (uint32_t)odd_value();
    return PICK(known) + (one_in(4) ? (uint32_t)random_below(16) - 8 : 0);
}

#endif
