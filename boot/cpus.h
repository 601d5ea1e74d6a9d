/* Finds the machine's CPUs, and the rate of their clock. */
#ifndef BOOT_CPUS_H
#define BOOT_CPUS_H

#include "abi/boot.h"

/* The boot CPU comes first, and its SMT siblings next. Without `siblings`, a core has one CPU. */
void cpus_describe(struct boot_processors *processors, uint64_t most, bool siblings);

bool cpus_have_siblings(const struct boot_processors *processors);

#endif
