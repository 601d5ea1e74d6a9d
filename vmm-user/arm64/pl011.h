/* The guest's serial port: a PL011 without interrupts, joined to the hypervisor's console. */
#ifndef VMM_USER_ARM64_PL011_H
#define VMM_USER_ARM64_PL011_H

#include "vmm-user/mmio.h"

extern const struct mmio_device pl011_device;

#endif
