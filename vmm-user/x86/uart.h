/* The guest's serial port: a 16550A, wired to the hypervisor's console. */
#ifndef VMM_USER_X86_UART_H
#define VMM_USER_X86_UART_H

#include "vmm-user/bus.h"

extern const struct device uart_device;

#endif
