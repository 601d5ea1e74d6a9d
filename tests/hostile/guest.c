#include "tests/hostile/guest.h"

#include "abi/lab.h"
#include "guest/runtime/runtime.h"

#define DEVICE_SPAN 0x30 /* a little more than any has */
#define WIDEST      8

static const uint16_t devices[] = {LAB_PORT_UART, LAB_PORT_VICTIM, LAB_PORT_SINK, LAB_PORT_CPUS,
                                   LAB_PORT_PACKETS};

static bool is_near(uint16_t port, uint16_t first)
{
    return port + WIDEST > first && port < first + DEVICE_SPAN;
}

/* A device may stop the guest for a bad write, or swallow what it prints. */
static bool may_write(uint16_t port)
{
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (is_calm() && is_near(port, devices[i]))
            return false;
    }
    return !is_near(port, LAB_PORT_EXIT);
}

int guest_main(const char *cmdline)
{
    prepare_guest(cmdline);
    for (;; count_exit()) {
        uint64_t near_device = PICK(devices) - WIDEST + random_below(DEVICE_SPAN);
        uint16_t port = (uint16_t)(one_in(2) ? near_device : odd_value());

        if (!is_calm() && one_in(256))
            *(volatile uint8_t *)odd_value() = 0;
        if (one_in(4))
            touch_processor();
        else
            touch_port(port, one_in(2) && may_write(port));
    }
}
