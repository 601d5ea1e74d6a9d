#include "vmm-user/x86/pc/test_device.h"

#include "lib/string.h"
#include "vmm-user/bus.h"
#include "vmm-user/mmio.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/layout.h"

#define PORT_LATCH 0xe0
#define PORT_LINES 0x2000

static uint8_t latch[sizeof(uint32_t)];
static uint8_t memory[64 * KIB];

static uint32_t latch_read(uint16_t offset)
{
    return latch[offset];
}

static void latch_write(uint16_t offset, uint32_t value)
{
    latch[offset] = (uint8_t)value;
}

static uint32_t line_read(uint16_t offset)
{
    (void)offset;
    return 0;
}

static void line_write(uint16_t offset, uint32_t value)
{
    irq_set((uint8_t)offset, value != 0);
}

static uint64_t memory_read(uint64_t offset, uint8_t size)
{
    uint64_t value = 0;

    memcpy(&value, memory + offset, size);
    return value;
}

static void memory_write(uint64_t offset, uint8_t size, uint64_t value)
{
    memcpy(memory + offset, &value, size);
}

void test_device_attach(void)
{
    static const struct device latch_ports = {PORT_LATCH, sizeof(latch), 1, latch_read,
                                              latch_write};
    static const struct device line_ports = {PORT_LINES, PC_IRQS, 1, line_read, line_write};
    static const struct mmio_device range = {PC_TEST_MEMORY, sizeof(memory), memory_read,
                                             memory_write};

    bus_attach(&latch_ports);
    bus_attach(&line_ports);
    mmio_attach(&range);
}
