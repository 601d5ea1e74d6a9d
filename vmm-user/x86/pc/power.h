/* ACPI's fixed hardware: the PM1 registers that switch the PC off, its timer, and the reset. */
#ifndef VMM_USER_X86_PC_POWER_H
#define VMM_USER_X86_PC_POWER_H

void power_attach(void);

#endif
