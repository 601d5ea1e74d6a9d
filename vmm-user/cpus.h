/* Lets a guest sleep, and with the option `control` reach other CPUs. abi/lab.h has the ports. */
#ifndef VMM_USER_CPUS_H
#define VMM_USER_CPUS_H

#include "abi/vmm.h"

void cpus_attach(const struct vmm_start *start);

#endif
