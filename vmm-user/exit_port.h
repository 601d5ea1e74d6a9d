/* The port through which a guest ends its run, placed like QEMU's isa-debug-exit. */
#ifndef VMM_USER_EXIT_PORT_H
#define VMM_USER_EXIT_PORT_H

#include "vmm-user/bus.h"

extern const struct device exit_port_device;

#endif
