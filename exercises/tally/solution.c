/* Adds up what the guest writes, and counts the writes. */
#include "vmm-user/bus.h"

#define TALLY_PORT  0x7c0
#define TALLY_TOTAL 0
#define TALLY_PORTS 8

static uint32_t total;
static uint32_t count;

static uint32_t tally_read(uint16_t offset)
{
    return offset == TALLY_TOTAL ? total : count;
}

static void tally_write(uint16_t offset, uint32_t value)
{
    total = offset == TALLY_TOTAL ? total + value : 0;
    count = offset == TALLY_TOTAL ? count + 1 : 0;
}

const struct device tally_device = {
    .first_port = TALLY_PORT,
    .port_count = TALLY_PORTS,
    .width = sizeof(uint32_t),
    .read = tally_read,
    .write = tally_write,
};
