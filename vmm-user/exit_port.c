#include "vmm-user/exit_port.h"

#include "abi/lab.h"
#include "vmm-user/calls.h"

static uint32_t exit_port_read(uint16_t offset)
{
    (void)offset;
    return 0;
}

/* The bus delivers a wide write low byte first, so that byte is the status. */
static void exit_port_write(uint16_t offset, uint32_t value)
{
    (void)offset;
    vmm_stop(VMM_STOP_EXITED, (uint8_t)value, "the guest exited with status %u", value);
}

const struct device exit_port_device = {
    .first_port = LAB_PORT_EXIT,
    .port_count = 4,
    .width = 1,
    .read = exit_port_read,
    .write = exit_port_write,
};
