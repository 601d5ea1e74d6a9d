/* What the firmware tells the hypervisor, and the hypervisor its guest, about the calls it has. */
#ifndef LIB_SMCCC_H
#define LIB_SMCCC_H

#include "abi/smccc.h"
#include "lib/base.h"

/* Serves the calls that only ask, and refuses any other. The caller speaks for the workarounds. */
static inline int64_t smccc_discover(uint32_t function, uint32_t argument)
{
    bool is_arch = argument == SMCCC_VERSION || argument == SMCCC_ARCH_FEATURES;
    bool is_psci = argument == SMCCC_VERSION || argument == PSCI_VERSION ||
                   argument == PSCI_FEATURES || argument == PSCI_SYSTEM_OFF;

    if (function == SMCCC_VERSION)
        return SMCCC_VERSION_1_1;
    if (function == PSCI_VERSION)
        return PSCI_VERSION_1_0;
    if ((function == SMCCC_ARCH_FEATURES && is_arch) || (function == PSCI_FEATURES && is_psci))
        return SMCCC_PRESENT;
    return SMCCC_UNSUPPORTED;
}

#endif
