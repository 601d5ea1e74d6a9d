/* Boots a guest in the format of the Linux/x86 Boot Protocol, by its 32-bit entry. */
#ifndef VMM_USER_X86_LINUX_H
#define VMM_USER_X86_LINUX_H

#include "abi/vmm.h"

/* Fills guest RAM and sets the guest's registers, or stops with the reason why it cannot. */
void linux_load(const struct vmm_start *start);

#endif
