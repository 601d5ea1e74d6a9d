/* Serves the VMM's calls; abi/vmm.h lists them. */
#ifndef HV_CALLS_H
#define HV_CALLS_H

#include "lib/base.h"

struct thread;

int64_t handle_call(uint64_t first, uint64_t second, uint64_t third, uint64_t call,
                    struct thread *thread);

#endif
