#include "vmm-user/x86/pc/crt.h"

#include "vmm-user/bus.h"
#include "vmm-user/x86/pc/layout.h"

#define INDEX 0

static struct crt {
    uint8_t index;
    uint8_t registers[UINT8_MAX + 1];
} crt;

static uint8_t *selected(uint16_t offset)
{
    return offset == INDEX ? &crt.index : &crt.registers[crt.index];
}

static uint32_t crt_read(uint16_t offset)
{
    return *selected(offset);
}

static void crt_write(uint16_t offset, uint32_t value)
{
    *selected(offset) = (uint8_t)value;
}

void crt_attach(void)
{
    static const struct device device = {PC_PORT_CRT, 2, 1, crt_read, crt_write};

    crt = (struct crt){0};
    bus_attach(&device);
}
