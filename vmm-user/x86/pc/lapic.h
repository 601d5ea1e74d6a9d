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

/* Returns whether it was accepted as an interrupt, which needs an EOI. An NMI does not. */
bool lapic_receive(uint64_t message);

/* What the processor would get from that message, or from the timer, as things are. */
bool lapic_would_interrupt(uint64_t message);
bool lapic_would_raise_nmi(uint64_t message);
bool lapic_timer_would_interrupt(void);

bool lapic_passes_pic(void);
bool lapic_pending(uint8_t *vector);
bool lapic_nmi_pending(void);

/* The processor has taken what was pending. */
void lapic_acknowledge(uint8_t vector);
void lapic_acknowledge_nmi(void);

/* The MSR IA32_APIC_BASE, and CR8. The writes return false if the guest is owed a #GP. */
uint64_t lapic_base(void);
bool lapic_set_base(uint64_t value);
uint64_t lapic_cr8(void);
bool lapic_set_cr8(uint64_t value);

#endif
