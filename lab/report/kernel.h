/* The policy's answer beside the running kernel's. */
#ifndef LAB_REPORT_KERNEL_H
#define LAB_REPORT_KERNEL_H

#include "lib/policy/policy.h"

/*
 * A sentence on whether the kernel's status agrees with `ours`, and if not, why. `status` and
 * `cmdline` are the kernel's, or NULL if it has none. The caller frees the result.
 */
char *kernel_compare(const struct cpu_facts *facts, const struct decision *ours, const char *status,
                     const char *cmdline);

#endif
