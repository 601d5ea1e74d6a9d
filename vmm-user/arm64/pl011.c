#include "vmm-user/arm64/pl011.h"

#include "abi/lab.h"
#include "lib/pl011.h"
#include "vmm-user/calls.h"

/* From the baud rate to the interrupt mask: they keep what is written, and change nothing. */
#define FIRST_SETTING 0x24
#define LAST_SETTING  0x38
#define CONTROL       0x30
#define FIFO_LEVELS   0x34
#define IDENTITY      0xfe0 /* eight registers, up to the end of the page */

#define INDEX(offset) ((offset) / sizeof(uint32_t))

static const uint8_t identity[] = {0x11, 0x10, 0x14, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
static uint16_t settings[INDEX(LAST_SETTING) + 1] = {[INDEX(CONTROL)] = 0x300,
                                                     [INDEX(FIFO_LEVELS)] = 0x12};

static bool has_byte;
static uint8_t byte;

static bool receive(void)
{
    has_byte = has_byte || vmm_console_get(&byte);
    return has_byte;
}

static bool is_setting(uint64_t offset)
{
    return offset >= FIRST_SETTING && offset <= LAST_SETTING;
}

static uint64_t pl011_read(uint64_t offset, uint8_t size)
{
    (void)size;
    if (offset == PL011_FLAGS)
        return PL011_NOTHING_TO_PUT | (receive() ? 0 : PL011_NOTHING_TO_GET);
    if (offset == PL011_DATA && receive()) {
        has_byte = false;
        return byte;
    }
    if (offset >= IDENTITY)
        return identity[INDEX(offset - IDENTITY)];
    return is_setting(offset) ? settings[INDEX(offset)] : 0;
}

static void pl011_write(uint64_t offset, uint8_t size, uint64_t value)
{
    (void)size;
    if (offset == PL011_DATA)
        vmm_console_put((uint8_t)value);
    else if (is_setting(offset))
        settings[INDEX(offset)] = (uint16_t)value;
}

const struct mmio_device pl011_device = {
    .base = LAB_ARM64_UART,
    .size = PAGE_SIZE,
    .read = pl011_read,
    .write = pl011_write,
};
