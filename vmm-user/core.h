/* What the VMM's start and its exit loop are on every architecture. */
#ifndef VMM_USER_CORE_H
#define VMM_USER_CORE_H

#include "abi/vmm.h"

/* Must come first: sets up calls, guest memory, timers and the MMIO bus. */
void core_init(const struct vmm_start *start);

/* Serves a halt or a timer. Any other exit that the architecture has left over stops the guest. */
void core_handle_exit(const struct vmm_exit *exit);

#endif
