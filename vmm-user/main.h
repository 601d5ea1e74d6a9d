/* The VMM: an ordinary ring-3 program that loads one guest and plays its devices. */
#ifndef VMM_USER_MAIN_H
#define VMM_USER_MAIN_H

#include "abi/vmm.h"
#include "lib/base.h"

noreturn void vmm_main(const struct vmm_start *start);

#endif
