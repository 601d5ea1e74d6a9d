/* Boots a Multiboot 1 guest. */
#ifndef VMM_USER_X86_MULTIBOOT_H
#define VMM_USER_X86_MULTIBOOT_H

#include "abi/vmm.h"

/* Fills guest RAM and sets the guest's registers, or stops with the reason why it cannot. */
void multiboot_load(const struct vmm_start *start);

#endif
