#include "vmm-user/x86/pc/window.h"

#include "abi/traffic.h"
#include "vmm-user/bus.h"
#include "vmm-user/calls.h"
#include "vmm-user/halt.h"
#include "vmm-user/timer.h"
#include "vmm-user/virtio/block.h"
#include "vmm-user/virtio/far_end.h"
#include "vmm-user/x86/pc/uart.h"

static bool is_open;
static uint64_t block_bytes_before, udp_bytes_before;

void window_halt(void)
{
    timers_hold(false);
    halt_guest();
    timers_hold(is_open);
}

/* It is denied unless the boot options ask for windows. */
static void switch_trace(bool on)
{
    int64_t result = vmm_call(VMM_CALL_TRACE, on, 0, 0);

    if (result != VMM_ERROR_DENIED)
        vmm_require(result, "switch the trace");
}

/*
 * A trace slows QEMU a thousandfold and its clock not at all, so that a guest would do nothing but
 * serve its tick. Timers therefore wait.
 */
static void open_window(void)
{
    block_bytes_before = block_bytes_moved();
    udp_bytes_before = far_end_udp_bytes();
    timers_hold(true);
    switch_trace(true);
}

/* The counts let the lab see that the traffic did reach the devices. */
static void close_window(uint64_t serial_bytes)
{
    switch_trace(false);
    vmm_log(WINDOW_LOG, serial_bytes, block_bytes_moved() - block_bytes_before,
            far_end_udp_bytes() - udp_bytes_before);
    timers_hold(false);
}

static uint32_t window_read(uint16_t offset)
{
    (void)offset;
    return is_open;
}

static void window_write(uint16_t offset, uint32_t value)
{
    uint64_t serial_bytes = uart_mute(value & WINDOW_MUTED);

    (void)offset;
    if (!is_open && (value & WINDOW_OPEN))
        open_window();
    else if (is_open && !(value & WINDOW_OPEN))
        close_window(serial_bytes);
    is_open = value & WINDOW_OPEN;
}

void window_attach(void)
{
    static const struct device device = {WINDOW_PORT, 1, 1, window_read, window_write};

    is_open = false;
    bus_attach(&device);
}
