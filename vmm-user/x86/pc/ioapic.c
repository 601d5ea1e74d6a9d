/* Follows Intel's 82093AA data sheet. */
#include "vmm-user/x86/pc/ioapic.h"

#include "vmm-user/mmio.h"
#include "vmm-user/x86/pc/lapic.h"
#include "vmm-user/x86/pc/layout.h"

#define PINS    PC_IRQS
#define VERSION (PC_IOAPIC_VERSION | (PINS - 1) << 16)
#define ID_BITS 0x0f000000U

#define ENTRY_AWAITS_EOI BIT(14)
#define ENTRY_WRITABLE   UINT64_C(0xff0000000001afff)

enum {
    SELECT = 0x00,
    WINDOW = 0x10,

    INDEX_ID = 0,
    INDEX_VERSION = 1,
    INDEX_ARBITRATION = 2,
    INDEX_ENTRIES = 0x10, /* two for each pin */
};

static struct ioapic {
    uint8_t selected;
    uint32_t id;
    uint32_t asserted;
    uint64_t entries[PINS];
} ioapic;

static void send_if_level(unsigned pin)
{
    uint64_t *entry = &ioapic.entries[pin];

    if ((*entry & (APIC_LEVEL | APIC_MASKED | ENTRY_AWAITS_EOI)) == APIC_LEVEL &&
        (ioapic.asserted & BIT(pin)) && lapic_receive(*entry))
        *entry |= ENTRY_AWAITS_EOI;
}

void ioapic_set_pin(uint8_t pin, bool asserted)
{
    uint32_t bit = 1U << pin;
    bool rises = asserted && !(ioapic.asserted & bit);

    ioapic.asserted = asserted ? ioapic.asserted | bit : ioapic.asserted & ~bit;
    if (rises && !(ioapic.entries[pin] & (APIC_LEVEL | APIC_MASKED)))
        lapic_receive(ioapic.entries[pin]);
    send_if_level(pin);
}

void ioapic_end(uint8_t vector)
{
    for (unsigned pin = 0; pin < PINS; pin++) {
        if ((uint8_t)ioapic.entries[pin] != vector)
            continue;
        ioapic.entries[pin] &= ~ENTRY_AWAITS_EOI;
        send_if_level(pin);
    }
}

uint64_t ioapic_message(uint8_t pin)
{
    return ioapic.entries[pin];
}

void ioapic_resend(void)
{
    for (unsigned pin = 0; pin < PINS; pin++)
        send_if_level(pin);
}

/* PINS or more if no entry is selected. */
static unsigned selected_pin(void)
{
    return (ioapic.selected - (unsigned)INDEX_ENTRIES) / 2;
}

static unsigned selected_shift(void)
{
    return ioapic.selected % 2 * 32U;
}

static uint64_t ioapic_read(uint64_t offset, uint8_t size)
{
    (void)size;
    if (offset != WINDOW)
        return offset == SELECT ? ioapic.selected : 0;
    if (selected_pin() < PINS)
        return (uint32_t)(ioapic.entries[selected_pin()] >> selected_shift());
    if (ioapic.selected == INDEX_ID || ioapic.selected == INDEX_ARBITRATION)
        return ioapic.id;
    return ioapic.selected == INDEX_VERSION ? VERSION : 0;
}

/* This version has no EOI register: systems clear a stuck entry by making it edge-triggered. */
static void write_entry(unsigned pin, uint64_t value)
{
    uint64_t *entry = &ioapic.entries[pin];
    uint64_t changing = ENTRY_WRITABLE & (uint64_t)UINT32_MAX << selected_shift();

    *entry = (*entry & ~changing) | (value << selected_shift() & changing);
    if (!(*entry & APIC_LEVEL))
        *entry &= ~ENTRY_AWAITS_EOI;
    send_if_level(pin);
}

static void ioapic_write(uint64_t offset, uint8_t size, uint64_t value)
{
    (void)size;
    if (offset == SELECT)
        ioapic.selected = (uint8_t)value;
    else if (offset == WINDOW && selected_pin() < PINS)
        write_entry(selected_pin(), value);
    else if (offset == WINDOW && ioapic.selected == INDEX_ID)
        ioapic.id = value & ID_BITS;
}

void ioapic_attach(void)
{
    static const struct mmio_device device = {PC_IOAPIC, PAGE_SIZE, ioapic_read, ioapic_write};

    ioapic = (struct ioapic){0};
    for (unsigned pin = 0; pin < PINS; pin++)
        ioapic.entries[pin] = APIC_MASKED;
    mmio_attach(&device);
}
