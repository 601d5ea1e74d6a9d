/* The guest's serial port: a 16550A, wired to the hypervisor's console. */
#ifndef VMM_USER_X86_PC_UART_H
#define VMM_USER_X86_PC_UART_H

#include "lib/base.h"

/* It starts as QEMU's does, on which xv6 and many others rely: its modem lines control nothing. */
void uart_attach(void);

/*
 * From now on the interrupt needs OUT2, and the console sends only while RTS is set. Both start
 * set. Linux clears RTS until the port is open, and until then throws away what it reads.
 */
void uart_wire_modem_lines(void);

/* While muted, output is dropped. Returns how many bytes were, since the last call. */
uint64_t uart_mute(bool muted);

#endif
