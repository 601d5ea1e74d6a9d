/* The HPET: a 64-bit counter, and three timers on the I/O APIC's last pins. */
#ifndef VMM_USER_X86_PC_HPET_H
#define VMM_USER_X86_PC_HPET_H

void hpet_attach(void);

#endif
