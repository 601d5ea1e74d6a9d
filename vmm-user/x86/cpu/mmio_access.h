/* Emulates an instruction that has touched an address outside RAM. */
#ifndef VMM_USER_X86_CPU_MMIO_ACCESS_H
#define VMM_USER_X86_CPU_MMIO_ACCESS_H

#include "abi/vmm.h"

void mmio_access_emulate(const struct vmm_exit *exit);

#endif
