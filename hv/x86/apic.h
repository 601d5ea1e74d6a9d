/* Each CPU's local APIC: its timer, and interrupts between CPUs. It also serves hv/arch.h. */
#ifndef HV_X86_APIC_H
#define HV_X86_APIC_H

struct cpu;

/* The first is for the boot CPU, and includes the second. */
void apic_init(void);
void apic_enable(void);

/* Resets another CPU, and sends it to the loader's start page. */
void apic_start_cpu(const struct cpu *cpu);

void apic_end_interrupt(void);

#endif
