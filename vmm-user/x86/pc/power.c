/* Follows the ACPI Specification, "Fixed Hardware Registers". No event ever happens. */
#include "vmm-user/x86/pc/power.h"

#include "vmm-user/bus.h"
#include "vmm-user/calls.h"
#include "vmm-user/timer.h"
#include "vmm-user/x86/pc/layout.h"

#define PM_TIMER_HZ 3579545

enum {
    ENABLE = 2, /* after the status */
    CONTROL = PC_PORT_PM_CONTROL - PC_PORT_PM_EVENT,

    CONTROL_ACPI_MODE = 0x0001,
    CONTROL_SLEEP_TYPE = 0x1c00,
    CONTROL_SLEEP = 0x2000,
    SLEEP_TYPE_SHIFT = 10,
};

static uint32_t enabled_events;
static uint32_t sleep_type;

static uint32_t pm1_read(uint16_t offset)
{
    if (offset == CONTROL)
        return CONTROL_ACPI_MODE | sleep_type << SLEEP_TYPE_SHIFT;
    return offset == ENABLE ? enabled_events : 0;
}

static void pm1_write(uint16_t offset, uint32_t value)
{
    if (offset == ENABLE)
        enabled_events = value;
    if (offset != CONTROL)
        return;
    sleep_type = (value & CONTROL_SLEEP_TYPE) >> SLEEP_TYPE_SHIFT;
    if ((value & CONTROL_SLEEP) && sleep_type == PC_SLEEP_TYPE_OFF)
        vmm_stop(VMM_STOP_EXITED, 0, "the guest powered off");
}

static uint32_t timer_read(uint16_t offset)
{
    (void)offset;
    return (uint32_t)ticks_to_periods(vmm_ticks(), PM_TIMER_HZ);
}

static void timer_write(uint16_t offset, uint32_t value)
{
    (void)offset;
    (void)value;
}

/* All ones, by which a driver sees that there is no keyboard controller. */
static uint32_t reset_read(uint16_t offset)
{
    (void)offset;
    return UINT8_MAX;
}

/* Not a success, since this is also how a kernel ends that has panicked. */
static void reset_write(uint16_t offset, uint32_t value)
{
    (void)offset;
    if (value == PC_RESET_VALUE)
        vmm_stop(VMM_STOP_FAULT, 0, "the guest reset the machine, which ends the run");
}

void power_attach(void)
{
    static const struct device devices[] = {
        {PC_PORT_PM_EVENT, CONTROL + 2, 2, pm1_read, pm1_write},
        {PC_PORT_PM_TIMER, 4, 4, timer_read, timer_write},
        {PC_PORT_RESET, 1, 1, reset_read, reset_write},
    };

    enabled_events = sleep_type = 0;
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        bus_attach(&devices[i]);
}
