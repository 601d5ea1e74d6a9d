/* QEMU's machine "virt": its serial port as UEFI has set it up, its timer, and the lab's log. */
#include "hv/machine.h"

#include "abi/smccc.h"
#include "hv/arch.h"
#include "hv/log.h"
#include "hv/paging.h"
#include "lib/gic.h"
#include "lib/pl011.h"
#include "lib/qemu_virt.h"

#define VIRT_UART 0x09000000

static uint64_t uart, lab;
static bool has_log;

static void uart_wait_while(uint32_t flag)
{
    while (device_read(uart + PL011_FLAGS) & flag)
        spin_pause();
}

/* UEFI has turned its own interrupts off. This one is level-triggered, and is never acknowledged.
 */
static void enable_timer_interrupt(uint64_t gic)
{
    uint64_t cpu = gic + (VIRT_GIC_CPU - VIRT_GIC_DISTRIBUTOR);

    device_write(gic + GIC_DISABLE, UINT32_MAX);
    device_write(gic + GIC_ENABLE, BIT(VIRT_EL2_TIMER));
    device_write(gic + GIC_CONTROL, true);
    device_write(cpu + GIC_PRIORITY_MASK, UINT8_MAX);
    device_write(cpu + GIC_CONTROL, true);
}

void timer_set(uint64_t deadline)
{
    WRITE_SYSTEM(cnthp_cval_el2, deadline);
    WRITE_SYSTEM(cnthp_ctl_el2, deadline != VMM_TIMER_NEVER);
}

void machine_init(void)
{
    uint64_t gic =
        (uint64_t)paging_map_device(VIRT_GIC_DISTRIBUTOR, VIRT_GIC_SIZE, PAGE_KERNEL_DEVICE);

    uart = (uint64_t)paging_map_device(VIRT_UART, PAGE_SIZE, PAGE_KERNEL_DEVICE);
    lab = (uint64_t)paging_map_device(LAB_ARM64_LOG, PAGE_SIZE, PAGE_KERNEL_DEVICE);
    paging_switch(NULL);

    enable_timer_interrupt(gic);
    has_log = lab_log_exists(lab);
    for (const char *p = LAB_CONSOLE_START; *p != '\0'; p++)
        console_put((uint8_t)*p);
}

/* The lab ends the machine itself, when it has read all of the console. */
void machine_halt(void)
{
    console_drain();
    if (!has_log)
        CALL_SERVICE(smc, PSCI_SYSTEM_OFF, 0);
    for (;;)
        __asm__ volatile("wfi");
}

void console_put(uint8_t byte)
{
    uart_wait_while(PL011_NO_ROOM_TO_PUT);
    device_write(uart + PL011_DATA, byte);
}

int console_get(void)
{
    if (device_read(uart + PL011_FLAGS) & PL011_NOTHING_TO_GET)
        return CONSOLE_EMPTY;
    return (uint8_t)device_read(uart + PL011_DATA);
}

void console_drain(void)
{
    uart_wait_while(PL011_BUSY);
}

void log_put(uint8_t byte)
{
    if (has_log) {
        lab_log_put(lab, byte);
        return;
    }
    if (byte == '\n')
        console_put('\r');
    console_put(byte);
}

void trace_switch(bool on)
{
    uint64_t answer = lab + (LAB_ARM64_ANSWER - LAB_ARM64_LOG);
    uint32_t before = device_read(answer);

    if (!has_log)
        return;
    log_record("%s", on ? LAB_LOG_TRACE_ON : LAB_LOG_TRACE_OFF);
    while (device_read(answer) == before)
        spin_pause();
}
