#include "vmm-user/cpus.h"

#include "abi/lab.h"
#include "vmm-user/bus.h"
#include "vmm-user/calls.h"
#include "vmm-user/halt.h"
#include "vmm-user/timer.h"

#define MICROSECONDS_PER_SECOND 1000000

static const struct vmm_start *machine;
static int64_t result;
static bool armed; /* for the next HLT */
static bool rang;

static void ring(void)
{
    rang = true;
}

static struct timer alarm = {.expired = ring};

static void set_alarm(uint32_t microseconds)
{
    armed = true;
    rang = false;
    if (microseconds == CPUS_NO_ALARM)
        timer_cancel(&alarm);
    else
        timer_set(&alarm, vmm_ticks() + periods_to_ticks(microseconds, MICROSECONDS_PER_SECOND));
}

static enum wake_state may_wake(void)
{
    if (!armed)
        return WAKE_NEVER;
    result = (rang ? VMM_WAKE_TIMER : 0) | (halt_take_wake_call() ? VMM_WAKE_CALL : 0);
    if (result == 0)
        return WAKE_LATER;
    armed = false;
    if (!rang)
        timer_cancel(&alarm);
    return WAKE_NOW;
}

static uint32_t cpus_read(uint16_t offset)
{
    switch (offset) {
    case CPUS_GUEST:
        return machine->guest_index;
    case CPUS_OWN:
        return machine->cpu;
    case CPUS_COUNT:
        return machine->cpu_count;
    case CPUS_RESULT:
        return (uint32_t)result;
    default:
        return UINT32_MAX;
    }
}

static void cpus_write(uint16_t offset, uint32_t value)
{
    if (offset == CPUS_ALARM)
        set_alarm(value);
    else if (offset == CPUS_WAKE)
        result = vmm_call(VMM_CALL_WAKE, value, 0, 0);
    else if (offset == CPUS_OFFLINE || offset == CPUS_ONLINE)
        result = vmm_call(VMM_CALL_ONLINE, value, offset == CPUS_ONLINE, 0);
    else if (offset == CPUS_SPEC_CTRL)
        result = vmm_call(VMM_CALL_SPEC_CTRL, value, 0, 0);
}

static const struct device cpus_device = {
    .first_port = LAB_PORT_CPUS,
    .port_count = CPUS_PORTS,
    .width = sizeof(uint32_t),
    .read = cpus_read,
    .write = cpus_write,
};

void cpus_attach(const struct vmm_start *start)
{
    machine = start;
    bus_attach(&cpus_device);
    halt_add_waker(may_wake);
}
