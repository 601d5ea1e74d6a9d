/* The host's control registers and MSRs. */
#ifndef HV_X86_HOST_H
#define HV_X86_HOST_H

#include "abi/boot.h"
#include "lib/x86.h"

#define MSR_TSC            0x10
#define MSR_APIC_BASE      0x1b
#define MSR_SYSENTER_CS    0x174
#define MSR_SYSENTER_ESP   0x175
#define MSR_SYSENTER_EIP   0x176
#define MSR_PAT            0x277
#define MSR_STAR           0xc0000081
#define MSR_LSTAR          0xc0000082
#define MSR_CSTAR          0xc0000083
#define MSR_FMASK          0xc0000084
#define MSR_FS_BASE        0xc0000100
#define MSR_GS_BASE        0xc0000101
#define MSR_KERNEL_GS_BASE 0xc0000102
#define MSR_TSC_AUX        0xc0000103

#define APIC_BASE_X2APIC  BIT(10)
#define APIC_BASE_ENABLED BIT(11)

#define PAT_AT_RESET UINT64_C(0x0007040600070406)
#define DR6_AT_RESET 0xffff0ff0
#define DR7_AT_RESET 0x400

extern struct boot_cpu host_cpu;

/* Replaces whatever the firmware left there. */
void host_init(void);
void host_describe(void);

/* wrmsr_checked returns false if the CPU refuses; for wrmsr that is fatal. */
bool wrmsr_checked(uint32_t msr, uint64_t value);
void wrmsr(uint32_t msr, uint64_t value);

/* Writes SPEC_CTRL and this CPU's copy of it. False if the CPU refuses, which spoils the copy. */
bool spec_ctrl_write(uint32_t value);

/* For the fault handler: what follows the WRMSR in those two, and where it resumes instead. */
#define WRMSR_LENGTH 2
extern const uint8_t wrmsr_accepted[], spec_ctrl_accepted[], wrmsr_refused[];

#endif
