/* The UART as a PC has it: with an interrupt line, and input that arrives by itself. */
#ifndef VMM_USER_X86_PC_SERIAL_H
#define VMM_USER_X86_PC_SERIAL_H

void serial_attach(void);

#endif
