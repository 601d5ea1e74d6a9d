/* Loads a guest that has a PVH entry note. */
#ifndef VMM_USER_X86_PVH_H
#define VMM_USER_X86_PVH_H

#include "abi/vmm.h"

void pvh_load(const struct vmm_start *start);

#endif
