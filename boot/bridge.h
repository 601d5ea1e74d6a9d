/* Page tables for the jump to the hypervisor, whose first act is to replace them. */
#ifndef BOOT_BRIDGE_H
#define BOOT_BRIDGE_H

#include "boot/arena.h"

/* Returns the boot CPU's tables, and gives the others their start page. */
uint64_t bridge_build(const struct arena *arena);

/* After uefi_leave: calls the hypervisor. */
noreturn void bridge_cross(const struct arena *arena, uint64_t tables);

#endif
