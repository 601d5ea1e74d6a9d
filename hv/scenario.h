/* A scenario is one VMM and its guest under one decision. A boot runs them one after the other. */
#ifndef HV_SCENARIO_H
#define HV_SCENARIO_H

#include "abi/boot.h"
#include "lib/base.h"

struct cpu;

noreturn void scenarios_run(struct cpu *cpu, const struct boot_record *boot);

/* The VMM has loaded its guest. A trace starts here, since the loading would only swell it. */
void scenario_guest_ready(void);

/* Both end the running scenario, say why, and go on to the next. */
noreturn void scenario_stop(enum vmm_stop how, uint8_t status, const char *reason);
noreturn void scenario_fault(const char *pattern, ...) PRINTF_LIKE(1);

#endif
