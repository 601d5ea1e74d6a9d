/*
 * The calls of Arm's SMC Calling Convention and of PSCI that Airlock makes or serves. The function
 * goes in W0 and its argument in W1; the answer comes back in W0. Assembly includes this too.
 */
#ifndef ABI_SMCCC_H
#define ABI_SMCCC_H

#define SMCCC_VERSION       0x80000000
#define SMCCC_ARCH_FEATURES 0x80000001
#define SMCCC_WORKAROUND_1  0x80008000 /* against Spectre v2; it returns no answer */
#define SMCCC_WORKAROUND_3  0x80003fff /* against Spectre-BHB too; nor does this */

#define PSCI_VERSION    0x84000000
#define PSCI_SYSTEM_OFF 0x84000008
#define PSCI_FEATURES   0x8400000a

/* A silicon provider's call that only Airlock's own firmware has: return to the caller at EL2. */
#define SMCCC_TAKE_EL2 0xc2000000

#define SMCCC_VERSION_1_1 0x10001
#define PSCI_VERSION_1_0  0x10000

/* What ARCH_FEATURES says of a workaround. Any other answer counts as SMCCC_UNSUPPORTED. */
#define SMCCC_PRESENT     0
#define SMCCC_NOT_NEEDED  1
#define SMCCC_UNSUPPORTED (-1)

#endif
