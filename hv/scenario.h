/* A scenario is some guests under one decision. A boot runs its scenarios one after the other. */
#ifndef HV_SCENARIO_H
#define HV_SCENARIO_H

#include "abi/boot.h"
#include "lib/base.h"

/* Every CPU ends its start-up here. */
noreturn void scenarios_run(const struct boot_record *boot);

/*
 * A trace starts when every VMM has loaded its guest, since the loading would only swell it. Each
 * waits for that here.
 */
void scenario_guest_loaded(void);

/* For VMM_CALL_TRACE. False unless the scenario leaves its trace to the VMM. */
bool scenario_switch_trace(bool on);

#endif
