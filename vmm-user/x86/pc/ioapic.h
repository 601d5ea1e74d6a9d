/* The I/O APIC, which turns the level of a pin into a message to the local APIC. */
#ifndef VMM_USER_X86_PC_IOAPIC_H
#define VMM_USER_X86_PC_IOAPIC_H

#include "lib/base.h"

void ioapic_attach(void);

/* `asserted` is the pin's meaning, not its voltage, so the polarity that the guest sets is moot. */
void ioapic_set_pin(uint8_t pin, bool asserted);

/* The guest has ended a level-triggered interrupt. */
void ioapic_end(uint8_t vector);

/* What that pin would send. It may be masked. */
uint64_t ioapic_message(uint8_t pin);

/* Offers again the level-triggered interrupts that the local APIC has refused. */
void ioapic_resend(void);

#endif
