/*
 * Follows Intel's 82C54 data sheet. A counter is not stepped: its value and its output follow from
 * the time since it started. A new count takes effect at once, even in the periodic modes.
 */
#include "vmm-user/x86/pc/pit.h"

#include "vmm-user/bus.h"
#include "vmm-user/calls.h"
#include "vmm-user/timer.h"
#include "vmm-user/x86/pc/bcd.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/layout.h"

#define PIT_HZ 1193182

enum {
    PORT_PIT = 0x40,
    PORT_SYSTEM = 0x61,
    COUNTERS = 3,
    CONTROL = 3,

    CONTROL_BCD = 0x01,
    CONTROL_LOW_BYTE = 0x10,
    CONTROL_HIGH_BYTE = 0x20,
    CONTROL_BOTH_BYTES = 0x30,
    CONTROL_SETTINGS = 0x3f,
    CONTROL_COUNTER_SHIFT = 6,
    READ_BACK_NO_STATUS = 0x10,
    READ_BACK_NO_COUNT = 0x20,
    STATUS_NO_COUNT = 0x40,
    STATUS_OUTPUT = 0x80,

    SYSTEM_GATE = 0x01,
    SYSTEM_WRITABLE = 0x0f,
    SYSTEM_REFRESH = 0x10,
    SYSTEM_OUTPUT = 0x20,
    REFRESH_PERIOD = 18,
};

enum mode {
    MODE_TERMINAL_COUNT,
    MODE_ONE_SHOT,
    MODE_RATE,
    MODE_SQUARE_WAVE,
    MODE_SOFTWARE_STROBE,
    MODE_HARDWARE_STROBE,
};

static struct counter {
    uint8_t control;
    uint32_t initial; /* 0 until a count is written */
    bool gate, running;
    uint64_t started; /* the tick at which it last began to run */
    uint64_t counted_before;
    bool writes_high_next, reads_high_next, count_latched, status_latched;
    uint8_t low_written, status;
    uint16_t latch;
} counters[COUNTERS];

static uint8_t system_port;

static enum mode mode_of(const struct counter *counter)
{
    unsigned mode = counter->control >> 1 & 7U;
    return (enum mode)(mode > MODE_HARDWARE_STROBE ? mode - 4 : mode);
}

static bool is_periodic(const struct counter *counter)
{
    return mode_of(counter) == MODE_RATE || mode_of(counter) == MODE_SQUARE_WAVE;
}

static bool waits_for_trigger(const struct counter *counter)
{
    return mode_of(counter) == MODE_ONE_SHOT || mode_of(counter) == MODE_HARDWARE_STROBE;
}

static uint32_t modulus(const struct counter *counter)
{
    return counter->control & CONTROL_BCD ? 10000 : 0x10000;
}

static uint64_t counted(const struct counter *counter)
{
    return counter->counted_before +
           (counter->running ? ticks_to_periods(vmm_ticks() - counter->started, PIT_HZ) : 0);
}

static uint16_t value_of(const struct counter *counter)
{
    uint64_t gone = counted(counter) * (mode_of(counter) == MODE_SQUARE_WAVE ? 2 : 1);

    gone %= is_periodic(counter) && counter->initial != 0 ? counter->initial : modulus(counter);
    uint32_t value = (counter->initial + modulus(counter) - (uint32_t)gone) % modulus(counter);
    return (uint16_t)(counter->control & CONTROL_BCD ? to_bcd(value) : value);
}

static bool output_of(const struct counter *counter)
{
    uint64_t gone = counted(counter);
    uint32_t initial = counter->initial;

    if (mode_of(counter) == MODE_TERMINAL_COUNT)
        return initial != 0 && gone >= initial;
    if (!counter->running)
        return true;
    switch (mode_of(counter)) {
    case MODE_ONE_SHOT:
        return gone >= initial;
    case MODE_RATE:
        return gone % initial != initial - 1;
    case MODE_SQUARE_WAVE:
        return gone % initial < (initial + 1) / 2;
    default:
        return gone != initial;
    }
}

static void timer_expired(void);
static struct timer timer = {.expired = timer_expired, .irqs = BIT(PC_IRQ_PIT)};

/* The first counter's gate is always open, so it never pauses. */
static void schedule(void)
{
    const struct counter *first = &counters[0];

    if (!first->running)
        timer_cancel(&timer);
    else if (is_periodic(first))
        timer_set_periodic(&timer, first->started, first->initial, PIT_HZ);
    else
        timer_set(&timer, first->started + periods_to_ticks(first->initial, PIT_HZ));
}

static void timer_expired(void)
{
    irq_set(PC_IRQ_PIT, true);
    irq_set(PC_IRQ_PIT, false);
    if (is_periodic(&counters[0]))
        schedule();
}

static void set_running(struct counter *counter, bool running, uint64_t counted_before)
{
    counter->running = running && counter->initial != 0;
    counter->counted_before = counted_before;
    counter->started = vmm_ticks();
    if (counter == &counters[0])
        schedule();
}

static void set_gate(struct counter *counter, bool gate)
{
    bool restarts = gate && (is_periodic(counter) || waits_for_trigger(counter));

    if (gate != counter->gate && (gate || !waits_for_trigger(counter)))
        set_running(counter, gate, restarts ? 0 : counted(counter));
    counter->gate = gate;
}

static void write_count(struct counter *counter, uint8_t byte)
{
    uint8_t access = counter->control & CONTROL_BOTH_BYTES;
    uint32_t count = access == CONTROL_LOW_BYTE ? byte : (uint32_t)byte << 8 | counter->low_written;

    if (access == CONTROL_BOTH_BYTES) {
        counter->writes_high_next = !counter->writes_high_next;
        if (counter->writes_high_next) {
            counter->low_written = byte;
            return;
        }
    }
    count = (counter->control & CONTROL_BCD ? from_bcd(count) : count) % modulus(counter);
    counter->initial = count != 0 ? count : modulus(counter);
    set_running(counter, counter->gate && !waits_for_trigger(counter), 0);
}

static void latch_count(struct counter *counter)
{
    if (!counter->count_latched)
        counter->latch = value_of(counter);
    counter->count_latched = true;
}

static void latch_status(struct counter *counter)
{
    if (!counter->status_latched)
        counter->status = counter->control | (output_of(counter) ? STATUS_OUTPUT : 0) |
                          (counter->initial == 0 ? STATUS_NO_COUNT : 0);
    counter->status_latched = true;
}

static void read_back(uint8_t command)
{
    for (unsigned i = 0; i < COUNTERS; i++) {
        if (!(command & BIT(i + 1)))
            continue;
        if (!(command & READ_BACK_NO_COUNT))
            latch_count(&counters[i]);
        if (!(command & READ_BACK_NO_STATUS))
            latch_status(&counters[i]);
    }
}

static void write_control(uint8_t control)
{
    unsigned selected = control >> CONTROL_COUNTER_SHIFT;

    if (selected == COUNTERS) {
        read_back(control);
    } else if (!(control & CONTROL_BOTH_BYTES)) {
        latch_count(&counters[selected]);
    } else {
        struct counter *counter = &counters[selected];
        *counter = (struct counter){.control = control & CONTROL_SETTINGS, .gate = counter->gate};
        set_running(counter, false, 0);
    }
}

static uint32_t pit_read(uint16_t offset)
{
    if (offset == CONTROL)
        return UINT8_MAX;
    struct counter *counter = &counters[offset];
    if (counter->status_latched) {
        counter->status_latched = false;
        return counter->status;
    }

    uint8_t access = counter->control & CONTROL_BOTH_BYTES;
    uint16_t value = counter->count_latched ? counter->latch : value_of(counter);
    bool high = access == CONTROL_HIGH_BYTE || counter->reads_high_next;
    counter->reads_high_next = access == CONTROL_BOTH_BYTES && !high;
    counter->count_latched = counter->count_latched && counter->reads_high_next;
    return high ? value >> 8 : (uint8_t)value;
}

static void pit_write(uint16_t offset, uint32_t value)
{
    if (offset == CONTROL)
        write_control((uint8_t)value);
    else
        write_count(&counters[offset], (uint8_t)value);
}

static uint32_t system_read(uint16_t offset)
{
    bool refresh = ticks_to_periods(vmm_ticks(), PIT_HZ) / REFRESH_PERIOD % 2;

    (void)offset;
    return system_port | (refresh ? SYSTEM_REFRESH : 0U) |
           (output_of(&counters[2]) ? SYSTEM_OUTPUT : 0U);
}

static void system_write(uint16_t offset, uint32_t value)
{
    (void)offset;
    system_port = value & SYSTEM_WRITABLE;
    set_gate(&counters[2], value & SYSTEM_GATE);
}

void pit_attach(void)
{
    static const struct device pit = {PORT_PIT, COUNTERS + 1, 1, pit_read, pit_write};
    static const struct device system = {PORT_SYSTEM, 1, 1, system_read, system_write};

    system_port = 0;
    for (unsigned i = 0; i < COUNTERS; i++)
        counters[i] = (struct counter){.control = CONTROL_BOTH_BYTES, .gate = i != 2};
    bus_attach(&pit);
    bus_attach(&system);
}
