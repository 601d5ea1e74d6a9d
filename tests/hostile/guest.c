#include "tests/hostile/guest.h"

#include "abi/lab.h"
#include "guest/runtime/runtime.h"

#define DEVICE_SPAN 0x30 /* a little more than any has */
#define WIDEST      8

static const uint16_t lab_devices[] = {LAB_PORT_UART, LAB_PORT_VICTIM, LAB_PORT_SINK, LAB_PORT_CPUS,
                                       LAB_PORT_PACKETS};

/* The PC's: PICs, timers, test device and BIOS stubs, cursor, fw_cfg and PCI. */
static const uint16_t pc_devices[] = {0x20, 0xa0,   0x4d0, 0x40,  0x70,
                                      0xe0, 0x2000, 0x3d4, 0x510, 0xcf8};

/* Its reset, power and trace window. */
static const uint16_t pc_endings[] = {0x64, 0x604, 0x610};

static bool is_near(uint16_t port, uint16_t first)
{
    return port + WIDEST > first && port < first + DEVICE_SPAN;
}

/* A device may stop the guest for a bad write, or swallow what it prints. */
static bool may_write(uint16_t port)
{
    for (size_t i = 0; i < COUNT_OF(lab_devices); i++) {
        if (is_calm() && is_near(port, lab_devices[i]))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(pc_endings); i++) {
        if (is_calm() && port + WIDEST > pc_endings[i] && port <= pc_endings[i])
            return false;
    }
    return !is_near(port, LAB_PORT_EXIT);
}

int guest_main(const char *cmdline)
{
    prepare_guest(cmdline);
    for (;; count_exit()) {
        uint16_t device = one_in(2)   ? PICK(lab_devices)
                          : one_in(8) ? PICK(pc_endings)
                                      : PICK(pc_devices);
        uint64_t near_device = device - WIDEST + random_below(DEVICE_SPAN);
        uint16_t port = (uint16_t)(one_in(2) ? near_device : odd_value());

        if (!is_calm() && one_in(256))
            *(volatile uint8_t *)odd_value() = 0;
        if (one_in(4))
            touch_processor();
        else
            touch_port(port, one_in(2) && may_write(port));
    }
}
