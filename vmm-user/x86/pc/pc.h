/* The machine of a guest in Linux's format: a small PC with no BIOS. */
#ifndef VMM_USER_X86_PC_PC_H
#define VMM_USER_X86_PC_PC_H

#include "abi/vmm.h"
#include "lib/base.h"

void pc_attach(const struct vmm_start *start);
noreturn void pc_run(struct vmm_record *record);

#endif
