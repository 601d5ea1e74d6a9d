/* Follows Intel's "MultiProcessor Specification" 1.4, "MP Configuration Table". */
#include "vmm-user/x86/pc/mp_table.h"

#include "lib/x86.h"
#include "vmm-user/guest_memory.h"
#include "vmm-user/x86/pc/checksum.h"
#include "vmm-user/x86/pc/layout.h"

enum {
    REVISION = 4,

    ENTRY_PROCESSOR = 0,
    ENTRY_BUS = 1,
    ENTRY_IOAPIC = 2,
    ENTRY_PIN = 3,
    ENTRY_LOCAL_PIN = 4,

    USABLE = 1,
    BOOT_PROCESSOR = 2,
    SIGNATURE_BITS = 0xfff,
    FEATURE_APIC = 1 << 9,

    BUS_PCI = 0,
    BUS_ISA = 1,
    PCI_SLOT_SHIFT = 2,

    KIND_INTERRUPT = 0,
    KIND_NMI = 1,
    KIND_PIC = 3,
    EVERY_APIC = 0xff,

    PIN_COUNT = PC_PIC_IRQS - 1, /* the cascade has none */
};

struct PACKED pointer {
    char signature[4];
    uint32_t table;
    uint8_t paragraphs, revision, checksum, features[5];
};

struct PACKED pin {
    uint8_t type, kind;
    uint16_t flags; /* 0 is as the bus has it */
    uint8_t bus, source, apic, pin;
};

struct PACKED table {
    char signature[4];
    uint16_t length;
    uint8_t revision, checksum;
    char maker[8], product[12];
    uint8_t makers_table[6];
    uint16_t entry_count;
    uint32_t lapic_address, extension;
    struct PACKED {
        uint8_t type, id, version, flags;
        uint32_t signature, features, reserved[2];
    } processor;
    struct PACKED {
        uint8_t type, id;
        char name[6];
    } buses[2];
    struct PACKED {
        uint8_t type, id, version, flags;
        uint32_t address;
    } ioapic;
    struct pin pins[PIN_COUNT], local_pins[2];
};

static struct pin pin_for(uint8_t irq)
{
    unsigned slot = irq - (unsigned)PC_IRQ_OF_SLOT(PC_SLOT_BRIDGE);

    if (slot > PC_SLOT_BRIDGE && slot < PC_SLOT_COUNT)
        return (struct pin){
            ENTRY_PIN, KIND_INTERRUPT, 0, BUS_PCI, (uint8_t)(slot << PCI_SLOT_SHIFT), 0, irq};
    return (struct pin){ENTRY_PIN, KIND_INTERRUPT, 0, BUS_ISA, irq, 0, pc_pin_of(irq)};
}

/* It fills the start of the BIOS's extended data area. */
void mp_table_write(void)
{
    struct pointer pointer = {"_MP_", PC_LOWER_MEMORY_END + sizeof(pointer), 1, REVISION, 0, {0}};
    struct table table = {
        .signature = "PCMP",
        .length = sizeof(table),
        .revision = REVISION,
        .maker = "AIRLOCK ",
        .product = "PC          ",
        .entry_count = 2 + COUNT_OF(table.buses) + PIN_COUNT + COUNT_OF(table.local_pins),
        .lapic_address = PC_LAPIC,
        .processor = {ENTRY_PROCESSOR,
                      0,
                      PC_LAPIC_VERSION,
                      USABLE | BOOT_PROCESSOR,
                      cpuid(1, 0).eax & SIGNATURE_BITS,
                      FEATURE_APIC,
                      {0}},
        .buses = {{ENTRY_BUS, BUS_PCI, "PCI   "}, {ENTRY_BUS, BUS_ISA, "ISA   "}},
        .ioapic = {ENTRY_IOAPIC, 0, PC_IOAPIC_VERSION, USABLE, PC_IOAPIC},
        .local_pins = {{ENTRY_LOCAL_PIN, KIND_PIC, 0, BUS_ISA, 0, EVERY_APIC, 0},
                       {ENTRY_LOCAL_PIN, KIND_NMI, 0, BUS_ISA, 0, EVERY_APIC, 1}},
    };

    for (size_t i = 0; i < PIN_COUNT; i++)
        table.pins[i] = pin_for((uint8_t)(i < PC_IRQ_CASCADE ? i : i + 1));
    pointer.checksum = checksum(&pointer, sizeof(pointer));
    table.checksum = checksum(&table, sizeof(table));
    guest_memory_write(PC_LOWER_MEMORY_END, &pointer, sizeof(pointer));
    guest_memory_write(pointer.table, &table, sizeof(table));
}
