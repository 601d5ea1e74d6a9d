/* Flaws of single CPU models that a bit in an MSR works around. */
#ifndef LIB_POLICY_ERRATA_H
#define LIB_POLICY_ERRATA_H

#include "abi/boot.h"
#include "lib/policy/policy.h"

/* The bits that Linux sets on each CPU of this model. Returns their count: 0 under a hypervisor. */
uint32_t errata_list(struct boot_erratum errata[BOOT_MAX_ERRATA], const struct cpu_facts *real);

#endif
