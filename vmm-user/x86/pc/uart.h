/* The guest's serial port: a 16550A, wired to the hypervisor's console. */
#ifndef VMM_USER_X86_PC_UART_H
#define VMM_USER_X86_PC_UART_H

#include "vmm-user/bus.h"

extern const struct device uart_device;

/*
 * From now on the console sends only while RTS is set, as it is at first. Linux clears it until the
 * port is open, and until then throws away what it reads.
 */
void uart_reset_with_flow_control(void);

/* The interrupt line. It shows console input only after uart_poll() or the guest has looked. */
bool uart_interrupts(void);
bool uart_awaits_input(void);
void uart_poll(void);

/* While muted, output is dropped. Returns how many bytes were, since the last call. */
uint64_t uart_mute(bool muted);

#endif
