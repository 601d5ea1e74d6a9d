/* What an architecture supplies to the loader, besides bridge.h and cpus.h. */
#ifndef BOOT_MACHINE_H
#define BOOT_MACHINE_H

#include "abi/boot.h"
#include "lib/formats/elf.h"
#include "lib/policy/policy.h"

/* Returns NULL, or one sentence on why this machine cannot run Airlock. */
const char *arch_problem(void);

/* All but whether SMT is active. */
struct cpu_facts arch_cpu_facts(void);

void arch_find_errata(struct boot_cpu *described, const struct cpu_facts *facts);

/* What a VMM's file must be built for. */
extern const enum elf_machine arch_elf_machine;

/* Writes to the lab's log, if this machine has one. */
void arch_tell_lab(const char *text);

#endif
