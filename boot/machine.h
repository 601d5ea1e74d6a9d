/* This CPU: whether it is worth leaving the firmware, and what the policy asks of it. */
#ifndef BOOT_MACHINE_H
#define BOOT_MACHINE_H

#include "lib/formats/elf.h"
#include "lib/policy/policy.h"

/* Returns NULL, or one sentence on why this machine cannot run Airlock. */
const char *machine_problem(void);

struct cpu_facts machine_facts(bool smt_active);

/* What a VMM's file must be built for. */
extern const enum elf_machine machine_elf;

/* Writes to the lab's log, if this machine has one. */
void machine_tell_lab(const char *text);

#endif
