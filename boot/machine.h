/* This CPU: whether it is worth leaving the firmware, and what the policy asks of it. */
#ifndef BOOT_MACHINE_H
#define BOOT_MACHINE_H

#include "policy/policy.h"

/* Returns NULL, or one sentence on why this machine cannot run Airlock. */
const char *machine_problem(void);

struct cpu_facts machine_facts(bool smt_active);

#endif
