/* What must be true of the CPU before it is worth leaving the firmware. */
#ifndef BOOT_MACHINE_H
#define BOOT_MACHINE_H

/* Returns NULL, or one sentence on why this machine cannot run Airlock. */
const char *machine_problem(void);

#endif
