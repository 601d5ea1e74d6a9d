/* The local APIC of the one processor, in xAPIC mode, with its timer. */
#ifndef VMM_USER_X86_PC_LAPIC_H
#define VMM_USER_X86_PC_LAPIC_H

#include "lib/base.h"

/* A message has the layout that the command register and the I/O APIC's entries share. */
#define APIC_MODE              0x700U
#define APIC_LOGICAL           (1U << 11)
#define APIC_LEVEL             (1U << 15)
#define APIC_MASKED            (1U << 16)
#define APIC_DESTINATION_SHIFT 56

/* It starts as firmware leaves it: enabled, and passing the PIC's interrupts on. */
void lapic_attach(void);

/* Returns whether it was accepted. Only fixed and lowest-priority interrupts are. */
bool lapic_receive(uint64_t message);

bool lapic_passes_pic(void);
bool lapic_pending(uint8_t *vector);

/* The processor has taken the interrupt that was pending. */
void lapic_acknowledge(uint8_t vector);

#endif
