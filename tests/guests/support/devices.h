/* The devices that a PC has in its fourth GiB. */
#ifndef TESTS_GUESTS_SUPPORT_DEVICES_H
#define TESTS_GUESTS_SUPPORT_DEVICES_H

#include "tests/guests/support/cpu.h"

#define IOAPIC_AT      UINT64_C(0xfec00000)
#define HPET_AT        UINT64_C(0xfed00000)
#define LAPIC_AT       UINT64_C(0xfee00000)
#define TEST_MEMORY_AT UINT64_C(0xff000000)

#define DEVICE_32(address) (*(volatile uint32_t *)(address))
#define DEVICE_64(address) (*(volatile uint64_t *)(address))

#define APIC_TPR      DEVICE_32(LAPIC_AT + 0x80)
#define APIC_EOI      DEVICE_32(LAPIC_AT + 0xb0)
#define APIC_SPURIOUS DEVICE_32(LAPIC_AT + 0xf0)
#define APIC_COMMAND  DEVICE_32(LAPIC_AT + 0x300)
#define APIC_ON       0x1ff
#define APIC_TO_SELF  0x44000
#define APIC_NMI      0x4400 /* to the APIC with ID 0 */

/* A page of RAM, then one of the test device's memory, then RAM again. */
#define SANDWICH (3 * GIB)

/* Maps the fourth GiB to itself, but for the sandwich. */
static inline void map_devices(void)
{
    static _Alignas(PAGE_SIZE) uint64_t directory[PTES_PER_TABLE], table[PTES_PER_TABLE];
    static _Alignas(PAGE_SIZE) uint8_t bread[2][PAGE_SIZE];
    const uint64_t open = PTE_PRESENT | PTE_WRITABLE;
    const uint64_t *top = (const uint64_t *)READ_REGISTER(cr3);

    for (size_t i = 0; i < PTES_PER_TABLE; i++)
        directory[i] = (3 * GIB + i * LARGE_PAGE_SIZE) | open | PTE_LARGE;
    directory[0] = (uintptr_t)table | open;
    table[0] = (uintptr_t)bread[0] | open;
    table[1] = TEST_MEMORY_AT | open;
    table[2] = (uintptr_t)bread[1] | open;
    ((uint64_t *)(top[0] & PTE_ADDRESS))[3] = (uintptr_t)directory | open;
    WRITE_REGISTER(cr3, top);
}

#endif
