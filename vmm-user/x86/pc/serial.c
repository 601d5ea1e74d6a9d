#include "vmm-user/x86/pc/serial.h"

#include "vmm-user/calls.h"
#include "vmm-user/timer.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/layout.h"
#include "vmm-user/x86/pc/uart.h"

/* The console cannot interrupt the hypervisor, so it is asked this often. */
#define POLL_HZ 100

#define DATA_REGISTER 0

static void poll(void);
static struct timer timer = {.expired = poll};
static bool line;

static void set_line(bool level)
{
    if (level != line)
        irq_set(PC_IRQ_UART, level);
    line = level;
}

static void update(void)
{
    set_line(uart_interrupts());
    if (uart_awaits_input() && !timer_is_set(&timer))
        timer_set(&timer, vmm_ticks() + periods_to_ticks(1, POLL_HZ));
}

static void poll(void)
{
    uart_poll();
    update();
}

static uint32_t serial_read(uint16_t offset)
{
    uint32_t value = uart_device.read(offset);

    update();
    return value;
}

/* A byte to send takes the interrupt back. It returns at once, and that makes a new edge. */
static void serial_write(uint16_t offset, uint32_t value)
{
    if (offset == DATA_REGISTER)
        set_line(false);
    uart_device.write(offset, value);
    update();
}

void serial_attach(void)
{
    static struct device device;

    device = uart_device;
    device.read = serial_read;
    device.write = serial_write;
    line = false;
    uart_reset_with_flow_control();
    bus_attach(&device);
}
