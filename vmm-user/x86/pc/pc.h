/* The machine of every x86 guest: a small PC with no BIOS. */
#ifndef VMM_USER_X86_PC_PC_H
#define VMM_USER_X86_PC_PC_H

#include "abi/vmm.h"
#include "lib/base.h"

/* It comes before the guest is loaded, which may overwrite the tables. */
void pc_attach(const struct vmm_start *start);

/* Linux probes addresses where nothing may answer, and needs the UART's modem lines. */
void pc_expect_linux(void);

#endif
