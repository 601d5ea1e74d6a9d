/* Follows Intel's "IA-PC HPET Specification" 1.0a. It does not stand in for the PIT or the RTC. */
#include "vmm-user/x86/pc/hpet.h"

#include "vmm-user/calls.h"
#include "vmm-user/mmio.h"
#include "vmm-user/registers.h"
#include "vmm-user/timer.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/layout.h"

#define HPET_HZ                 100000000
#define FEMTOSECONDS_PER_SECOND UINT64_C(1000000000000000)
#define ROUTES                  UINT64_C(0x00f00000) /* a bit for each pin */

enum {
    CAPABILITIES = 0x000,
    CONFIGURATION = 0x010,
    STATUS = 0x020,
    COUNTER = 0x0f0,
    TIMERS = 0x100,
    TIMER_SPACE = 0x20,
    TIMER_CONFIGURATION = 0x00,
    TIMER_COMPARATOR = 0x08,
    TIMER_COUNT = 3,

    ENABLED = 0x1,

    TIMER_LEVEL = 0x002,
    TIMER_ENABLED = 0x004,
    TIMER_PERIODIC = 0x008,
    TIMER_MAY_BE_PERIODIC = 0x010,
    TIMER_SET_VALUE = 0x040,
    TIMER_ROUTE = 0x3e00,
    TIMER_ROUTE_SHIFT = 9,
    TIMER_WRITABLE = TIMER_LEVEL | TIMER_ENABLED | TIMER_PERIODIC | TIMER_SET_VALUE | TIMER_ROUTE,
};

/* Comparators have 32 bits. */
struct channel {
    uint32_t configuration, comparator, period;
};

static struct hpet {
    bool enabled;
    uint32_t status;
    uint32_t lines;       /* those that it holds up */
    uint64_t counter;     /* as of the last look */
    uint64_t counter_was; /* at the tick `started` */
    uint64_t started;
    struct channel channels[TIMER_COUNT];
} hpet;

static uint32_t line_of(const struct channel *channel)
{
    uint64_t line = BIT((channel->configuration & TIMER_ROUTE) >> TIMER_ROUTE_SHIFT);
    return hpet.enabled && (channel->configuration & TIMER_ENABLED) ? line & ROUTES : 0;
}

static void set_lines(uint32_t lines)
{
    for (uint32_t changed = lines ^ hpet.lines; changed != 0; changed &= changed - 1) {
        uint8_t irq = (uint8_t)__builtin_ctz(changed);
        irq_set(irq, lines & BIT(irq));
    }
    hpet.lines = lines;
}

/* From the last look to the next match. */
static uint64_t counts_left(const struct channel *channel)
{
    return (uint64_t)(uint32_t)(channel->comparator - hpet.counter - 1) + 1;
}

static void catch_up(void)
{
    if (!hpet.enabled)
        return;
    uint64_t now = hpet.counter_was + ticks_to_periods(vmm_ticks() - hpet.started, HPET_HZ);

    for (unsigned i = 0; i < TIMER_COUNT; i++) {
        struct channel *channel = &hpet.channels[i];
        if (now - hpet.counter < counts_left(channel))
            continue;
        uint64_t late = now - hpet.counter - counts_left(channel);
        if ((channel->configuration & TIMER_PERIODIC) && channel->period != 0)
            channel->comparator += (uint32_t)(late / channel->period + 1) * channel->period;
        if (channel->configuration & TIMER_LEVEL)
            hpet.status |= 1U << i;
        else
            set_lines(hpet.lines | line_of(channel)); /* update() ends the pulse */
    }
    hpet.counter = now;
}

static void timer_expired(void);
static struct timer timer = {.expired = timer_expired};

static void update(void)
{
    uint64_t soonest = UINT64_MAX;
    uint32_t lines = 0;

    timer.irqs = 0;
    for (unsigned i = 0; i < TIMER_COUNT; i++) {
        uint32_t line = line_of(&hpet.channels[i]);
        lines |= hpet.status & BIT(i) ? line : 0;
        timer.irqs |= line;
        soonest = line != 0 ? MIN(soonest, counts_left(&hpet.channels[i])) : soonest;
    }
    set_lines(lines);
    timer.irqs &= ~lines; /* a line that is up cannot rise */
    if (timer.irqs == 0)
        timer_cancel(&timer);
    else
        timer_set(&timer,
                  hpet.started + periods_to_ticks(hpet.counter - hpet.counter_was +
                                                      MAX(soonest, HPET_HZ / TIMER_HIGHEST_RATE),
                                                  HPET_HZ));
}

static void timer_expired(void)
{
    catch_up();
    update();
}

static struct channel *channel_at(uint64_t offset)
{
    uint64_t index = (offset - TIMERS) / TIMER_SPACE;
    return index < TIMER_COUNT ? &hpet.channels[index] : NULL;
}

static uint64_t read_register(uint64_t offset)
{
    const struct channel *channel = channel_at(offset);

    if (channel != NULL && offset % TIMER_SPACE == TIMER_CONFIGURATION)
        return ROUTES << 32 | TIMER_MAY_BE_PERIODIC | channel->configuration;
    if (channel != NULL && offset % TIMER_SPACE == TIMER_COMPARATOR)
        return channel->comparator;
    if (offset == CAPABILITIES)
        return FEMTOSECONDS_PER_SECOND / HPET_HZ << 32 | PC_HPET_ID;
    return offset == CONFIGURATION ? hpet.enabled
           : offset == STATUS      ? hpet.status
           : offset == COUNTER     ? hpet.counter
                                   : 0;
}

static void write_channel(struct channel *channel, uint64_t offset, uint32_t value)
{
    if (offset == TIMER_CONFIGURATION) {
        channel->configuration = value & TIMER_WRITABLE;
    } else if (offset == TIMER_COMPARATOR) {
        if ((channel->configuration & (TIMER_PERIODIC | TIMER_SET_VALUE)) != TIMER_PERIODIC)
            channel->comparator = value;
        channel->period = value;
        channel->configuration &= ~(uint32_t)TIMER_SET_VALUE;
    }
}

static uint64_t hpet_read(uint64_t offset, uint8_t size)
{
    (void)size;
    timer_expired();
    return read_register(round_down(offset, sizeof(uint64_t))) >> (offset % sizeof(uint64_t) * 8);
}

/* Only the counter has a high half that can be written. */
static void hpet_write(uint64_t offset, uint8_t size, uint64_t value)
{
    struct channel *channel = channel_at(offset);

    timer_expired();
    if (channel != NULL) {
        write_channel(channel, offset % TIMER_SPACE, (uint32_t)value);
    } else if (offset == STATUS) {
        hpet.status &= ~(uint32_t)value;
    } else if (offset == CONFIGURATION || round_down(offset, sizeof(uint64_t)) == COUNTER) {
        unsigned shift = offset % sizeof(uint64_t) * 8;

        if (offset == CONFIGURATION)
            hpet.enabled = value & ENABLED;
        else
            hpet.counter = (hpet.counter & ~(low_bytes(UINT64_MAX, size) << shift)) | value
                                                                                          << shift;
        hpet.counter_was = hpet.counter;
        hpet.started = vmm_ticks();
    }
    update();
}

void hpet_attach(void)
{
    static const struct mmio_device device = {PC_HPET, PAGE_SIZE, hpet_read, hpet_write};

    hpet = (struct hpet){0};
    for (unsigned i = 0; i < TIMER_COUNT; i++)
        hpet.channels[i].comparator = UINT32_MAX;
    mmio_attach(&device);
}
