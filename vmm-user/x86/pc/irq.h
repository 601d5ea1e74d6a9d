/* The way of an interrupt, from a device's line through the controllers into the guest. */
#ifndef VMM_USER_X86_PC_IRQ_H
#define VMM_USER_X86_PC_IRQ_H

#include "lib/base.h"

/* Attaches the PIC and both APICs, and lets their interrupts end a halt. */
void irq_attach(void);

/* `irq` is below 16. */
void irq_set(uint8_t irq, bool level);

/* Offers the guest the most urgent interrupt, if there is one. It comes before every run. */
void irq_deliver(void);

#endif
