/* The little of the machine's hardware that the hypervisor drives. */
#ifndef HV_MACHINE_H
#define HV_MACHINE_H

#include "lib/base.h"

#define CONSOLE_EMPTY (-1)

/* Silences the firmware's interrupts and takes over the serial port. */
void machine_init(void);
noreturn void machine_halt(void);

void console_put(uint8_t byte);
int console_get(void);
void console_drain(void);
void log_put(uint8_t byte);

/* Asks the emulator to start or stop its instruction trace. */
void trace_switch(bool on);

#endif
