/* Follows the ACPI Specification, "ACPI Machine Language" and "Resource Data Types for ACPI". */
#include "vmm-user/x86/pc/dsdt.h"

#include "vmm-user/x86/pc/layout.h"

#define PCI_BUS_ID     0x030ad041 /* PNP0A03 */
#define ANY_FUNCTION   0xffff
#define LENGTH_SIZE    2
#define LENGTH_FOLLOWS 0x40

enum opcode {
    AML_NAME = 0x08,
    AML_DWORD = 0x0c,
    AML_BUFFER = 0x11,
    AML_PACKAGE = 0x12,
    AML_TWO_NAMES = 0x2e,
    AML_EXTENDED = 0x5b,
    AML_DEVICE = 0x82, /* after AML_EXTENDED */
};

enum {
    RESOURCE_END = 0x79,
    RESOURCE_DWORD_RANGE = 0x87,
    RANGE_BODY_SIZE = 23,
    RANGE_SIZE = 3 + RANGE_BODY_SIZE,
    END_SIZE = 2,
    RANGE_MEMORY = 0,
    RANGE_BUSES = 2,
    RANGE_FIXED = 0x0c,
    MEMORY_WRITABLE = 1,
};

static uint8_t *next;

static void put(uint32_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *next++ = (uint8_t)(value >> (8 * i));
}

static void put_text(const char *text)
{
    while (*text != '\0')
        *next++ = (uint8_t)*text++;
}

static void integer(uint32_t value)
{
    put(AML_DWORD, 1);
    put(value, sizeof(value));
}

static void name(const char *text)
{
    put(AML_NAME, 1);
    put_text(text);
}

/* Returns where the object's length goes, which end() fills in. */
static uint8_t *begin(enum opcode opcode)
{
    put(opcode, 1);
    put(0, LENGTH_SIZE);
    return next - LENGTH_SIZE;
}

static void end(uint8_t *length)
{
    size_t size = (size_t)(next - length);

    length[0] = LENGTH_FOLLOWS | size % 16;
    length[1] = (uint8_t)(size / 16);
}

static void package_of_four(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
{
    uint8_t *package = begin(AML_PACKAGE);

    put(4, 1);
    integer(first);
    integer(second);
    integer(third);
    integer(fourth);
    end(package);
}

static void range(uint8_t type, uint8_t type_flags, uint32_t start, uint32_t size)
{
    put(RESOURCE_DWORD_RANGE, 1);
    put(RANGE_BODY_SIZE, 2);
    put(type, 1);
    put(RANGE_FIXED, 1);
    put(type_flags, 1);
    put(0, 4); /* granularity */
    put(start, 4);
    put(start + size - 1, 4);
    put(0, 4); /* translation */
    put(size, 4);
}

static void pci_resources(void)
{
    uint8_t *buffer = begin(AML_BUFFER);

    integer(2 * RANGE_SIZE + END_SIZE);
    range(RANGE_BUSES, 0, 0, 1);
    range(RANGE_MEMORY, MEMORY_WRITABLE, PC_PCI_MEMORY, PC_PCI_MEMORY_SIZE);
    put(RESOURCE_END, END_SIZE);
    end(buffer);
}

/* Each slot's INTA is wired to an IRQ, with no router between. */
static void pci_interrupts(void)
{
    uint8_t *package = begin(AML_PACKAGE);

    put(PC_SLOT_COUNT - 1, 1);
    for (uint32_t slot = PC_SLOT_BRIDGE + 1; slot < PC_SLOT_COUNT; slot++)
        package_of_four(slot << 16 | ANY_FUNCTION, 0, 0, PC_IRQ_OF_SLOT(slot));
    end(package);
}

size_t dsdt_write(uint8_t aml[DSDT_CAPACITY])
{
    next = aml;
    name("_S5_");
    package_of_four(PC_SLEEP_TYPE_OFF, 0, 0, 0);

    put(AML_EXTENDED, 1);
    uint8_t *device = begin(AML_DEVICE);
    put(AML_TWO_NAMES, 1);
    put_text("_SB_PCI0");
    name("_HID");
    integer(PCI_BUS_ID);
    name("_CRS");
    pci_resources();
    name("_PRT");
    pci_interrupts();
    end(device);
    return (size_t)(next - aml);
}
