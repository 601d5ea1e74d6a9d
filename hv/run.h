/* The run loop: enter the guest until an exit needs the VMM. */
#ifndef HV_RUN_H
#define HV_RUN_H

#include "lib/base.h"

struct thread;

/* Serves VMM_CALL_RUN. */
int64_t run_guest(struct thread *thread);

#endif
