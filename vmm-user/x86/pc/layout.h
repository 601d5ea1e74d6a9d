/*
 * Where the PC has its parts. The devices and the tables that describe them both read this.
 *
 *   0            639 KiB    0xe0000  0xff000      1 MiB     at most 3 GiB
 *   | BIOS data, RAM | MP table | ACPI | BIOS's stubs | RAM ...  |
 *
 *   0xe0000000  0xfec00000  0xfed00000  0xfee00000   0xff000000
 *   | PCI       | I/O APIC  | HPET      | local APIC | test memory
 */
#ifndef VMM_USER_X86_PC_LAYOUT_H
#define VMM_USER_X86_PC_LAYOUT_H

#include "lib/base.h"

#define PC_LOWER_MEMORY_END (639 * KIB)
#define PC_ACPI_TABLES      0xe0000
#define PC_BIOS_STUBS       0xff000
#define PC_PCI_MEMORY       0xe0000000
#define PC_PCI_MEMORY_SIZE  (256 * MIB)
#define PC_IOAPIC           0xfec00000
#define PC_HPET             0xfed00000
#define PC_LAPIC            0xfee00000
#define PC_TEST_MEMORY      0xff000000

#define PC_PORT_RESET      0x64 /* where the keyboard controller would be */
#define PC_RESET_VALUE     0xfe
#define PC_PORT_CRT        0x3d4
#define PC_PORT_PM_EVENT   0x600
#define PC_PORT_PM_CONTROL 0x604
#define PC_PORT_PM_TIMER   0x608
#define PC_SLEEP_TYPE_OFF  5
#define PC_RTC_CENTURY     0x32

#define PC_IRQ_PIT     0
#define PC_IRQ_CASCADE 2
#define PC_IRQ_UART    4
#define PC_IRQ_RTC     8
#define PC_IRQ_ACPI    9 /* never raised */
#define PC_PIN_PIT     2 /* on the I/O APIC, every other IRQ has the pin of its own number */
#define PC_PIC_IRQS    16
#define PC_IRQS        24

static inline uint8_t pc_pin_of(uint8_t irq)
{
    return irq == PC_IRQ_PIT ? PC_PIN_PIT : irq;
}

/* What the parts say of themselves. */
#define PC_LAPIC_VERSION  0x14
#define PC_IOAPIC_VERSION 0x11
#define PC_HPET_ID        0x80862201 /* revision 1, with three timers and a 64-bit counter */

enum pci_slot {
    PC_SLOT_BRIDGE,
    PC_SLOT_NET,
    PC_SLOT_BLOCK,
    PC_SLOT_COUNT,
};

#define PC_IRQ_OF_SLOT(slot) (PC_IRQ_ACPI + (slot))

#endif
