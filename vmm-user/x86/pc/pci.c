/* Follows the PCI Local Bus Specification 3.0: configuration mechanism 1, and headers of type 0. */
#include "vmm-user/x86/pc/pci.h"

#include "vmm-user/bus.h"
#include "vmm-user/mmio.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/pic.h"

#define ADDRESS_ENABLED          0x80000000U
#define ADDRESS_BUS_AND_FUNCTION 0x00ff0700U
#define ADDRESS_BITS             0x80fffffcU
#define ADDRESS_SLOT(address)    ((address) >> 11 & 31)

enum {
    PORT_ADDRESS = 0xcf8,
    PORT_DATA = 0xcfc,

    COMMAND_MEMORY = 0x0002,
    COMMAND_BUS_MASTER = 0x0004,
    COMMAND_NO_INTERRUPT = 0x0400,
    STATUS_INTERRUPT = 0x0008,
    STATUS_CAPABILITIES = 0x0010,
    PIN_INTA = 1,

    /* Systems look for a host bridge before they trust the ports. No driver takes this one. */
    BRIDGE_VENDOR = 0x8086,
    BRIDGE_DEVICE = 0x0d57,
    BRIDGE_CLASS = 0x0600,
};

static struct pci_function *slots[PC_SLOT_COUNT];
static uint32_t config_address;

static void update_line(const struct pci_function *function)
{
    const struct pci_header *header = &function->config.header;

    irq_set((uint8_t)PC_IRQ_OF_SLOT(function->slot),
            (header->status & STATUS_INTERRUPT) && !(header->command & COMMAND_NO_INTERRUPT));
}

void pci_set_interrupt(struct pci_function *function, bool asserted)
{
    function->config.header.status = STATUS_CAPABILITIES | (asserted ? STATUS_INTERRUPT : 0);
    update_line(function);
}

static uint32_t address_read(uint16_t offset)
{
    (void)offset;
    return config_address;
}

static void address_write(uint16_t offset, uint32_t value)
{
    (void)offset;
    config_address = value & ADDRESS_BITS;
}

static struct pci_function *selected(void)
{
    if ((config_address & (ADDRESS_ENABLED | ADDRESS_BUS_AND_FUNCTION)) != ADDRESS_ENABLED ||
        ADDRESS_SLOT(config_address) >= PC_SLOT_COUNT)
        return NULL;
    return slots[ADDRESS_SLOT(config_address)];
}

static uint32_t data_read(uint16_t offset)
{
    struct pci_function *function = selected();
    uint8_t at = (uint8_t)(config_address + offset);

    if (function == NULL)
        return UINT8_MAX;
    if (function->touch != NULL && at >= PCI_FIRST_CAPABILITY)
        function->touch(function, at, false);
    return function->config.bytes[at];
}

static void data_write(uint16_t offset, uint32_t value)
{
    struct pci_function *function = selected();
    uint8_t at = (uint8_t)(config_address + offset);

    if (function == NULL || function->writable.bytes[at] == 0)
        return;
    uint8_t *byte = &function->config.bytes[at];
    *byte ^= (*byte ^ (uint8_t)value) & function->writable.bytes[at];
    if (at >= PCI_FIRST_CAPABILITY)
        function->touch(function, at, true);
    update_line(function);
}

/* Turns an offset into the bus's memory into one into a function's BAR. */
static struct pci_function *decode(uint64_t *offset, uint8_t size, enum vmm_access access)
{
    for (unsigned slot = 0; slot < PC_SLOT_COUNT; slot++) {
        struct pci_function *function = slots[slot];
        if (function == NULL || !(function->config.header.command & COMMAND_MEMORY))
            continue;
        uint64_t inside = PC_PCI_MEMORY + *offset - function->config.header.bars[0];
        if (range_fits(inside, size, PCI_BAR_SIZE)) {
            *offset = inside;
            return function;
        }
    }
    mmio_nothing_answers(PC_PCI_MEMORY + *offset, access);
    return NULL;
}

static uint64_t memory_read(uint64_t offset, uint8_t size)
{
    struct pci_function *function = decode(&offset, size, VMM_ACCESS_READ);
    return function != NULL ? function->read(function, offset, size) : UINT64_MAX;
}

static void memory_write(uint64_t offset, uint8_t size, uint64_t value)
{
    struct pci_function *function = decode(&offset, size, VMM_ACCESS_WRITE);

    if (function != NULL)
        function->write(function, offset, size, value);
}

void pci_plug(struct pci_function *function, enum pci_slot slot)
{
    struct pci_header *header = &function->config.header;

    header->command = COMMAND_MEMORY;
    header->status = STATUS_CAPABILITIES;
    header->bars[0] = (uint32_t)(PC_PCI_MEMORY + slot * PCI_BAR_SIZE);
    header->capabilities = PCI_FIRST_CAPABILITY;
    header->interrupt_line = (uint8_t)PC_IRQ_OF_SLOT(slot);
    header->interrupt_pin = PIN_INTA;
    function->writable.header = (struct pci_header){
        .command = COMMAND_MEMORY | COMMAND_BUS_MASTER | COMMAND_NO_INTERRUPT,
        .bars = {(uint32_t)-PCI_BAR_SIZE},
        .interrupt_line = UINT8_MAX,
    };
    pic_fill_slot(header->interrupt_line);
    function->slot = slot;
    slots[slot] = function;
}

void pci_attach(void)
{
    static const struct device address = {PORT_ADDRESS, 4, 4, address_read, address_write};
    static const struct device data = {PORT_DATA, 4, 1, data_read, data_write};
    static const struct mmio_device memory = {PC_PCI_MEMORY, PC_PCI_MEMORY_SIZE, memory_read,
                                              memory_write};
    static struct pci_function bridge = {
        .config.header = {.vendor = BRIDGE_VENDOR, .device = BRIDGE_DEVICE, .class = BRIDGE_CLASS}};

    config_address = 0;
    for (unsigned slot = 0; slot < PC_SLOT_COUNT; slot++)
        slots[slot] = slot == PC_SLOT_BRIDGE ? &bridge : NULL;
    bus_attach(&address);
    bus_attach(&data);
    mmio_attach(&memory);
}
