/* Follows "QEMU Firmware Configuration (fw_cfg) Device", with neither files nor DMA. */
#include "vmm-user/x86/pc/fw_cfg.h"

#include "vmm-user/bus.h"

enum {
    PORT_SELECTOR = 0x510, /* 16 bits wide, so its high byte lies where the data is read */
    DATA = 1,

    KEY_SIGNATURE = 0x00,
    KEY_FEATURES = 0x01,
    KEY_RAM_SIZE = 0x03,
    KEY_CPU_COUNT = 0x05,
    KEY_MAX_CPUS = 0x0f,
    KEY_COUNT,

    SIGNATURE = 0x554d4551, /* "QEMU" */
    FEATURE_PORTS = 1,
};

/* Any other key gives zeros, which mean "none" or "no limit". */
static uint64_t items[KEY_COUNT] = {
    [KEY_SIGNATURE] = SIGNATURE,
    [KEY_FEATURES] = FEATURE_PORTS,
    [KEY_CPU_COUNT] = 1,
    [KEY_MAX_CPUS] = 1,
};

static uint32_t key;
static uint64_t unread;

static uint32_t fw_cfg_read(uint16_t offset)
{
    uint8_t byte = (uint8_t)unread;

    if (offset != DATA)
        return 0;
    unread >>= 8;
    return byte;
}

static void fw_cfg_write(uint16_t offset, uint32_t value)
{
    key = offset == DATA ? (uint8_t)key | value << 8 : value;
    unread = key < KEY_COUNT ? items[key] : 0;
}

void fw_cfg_attach(uint64_t ram_size)
{
    static const struct device device = {PORT_SELECTOR, 2, 1, fw_cfg_read, fw_cfg_write};

    items[KEY_RAM_SIZE] = ram_size;
    fw_cfg_write(0, KEY_SIGNATURE);
    bus_attach(&device);
}
