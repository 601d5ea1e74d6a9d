/*
 * Follows Motorola's MC146818A data sheet, without daylight saving. The registers catch up with the
 * time whenever the guest or a timer looks at them.
 */
#include "vmm-user/x86/pc/rtc.h"

#include "vmm-user/bus.h"
#include "vmm-user/calls.h"
#include "vmm-user/timer.h"
#include "vmm-user/x86/pc/bcd.h"
#include "vmm-user/x86/pc/irq.h"
#include "vmm-user/x86/pc/layout.h"

#define CRYSTAL_HZ     32768
#define UPDATE_WARNING 8 /* periods of the crystal: 244 microseconds */

enum rtc_register {
    SECONDS = 0, /* these three are each followed by their alarm */
    MINUTES = 2,
    HOURS = 4,
    WEEKDAY = 6,
    DAY = 7,
    MONTH = 8,
    YEAR = 9,
    A = 10,
    B = 11,
    C = 12,
    D = 13,
    REGISTER_COUNT = 128,
};

enum {
    PORT_RTC = 0x70,
    INDEX = 0,

    A_RATE = 0x0f,
    A_1024_HZ = 0x06,
    A_DIVIDER = 0x70,
    A_DIVIDER_RUNS = 0x20,
    A_UPDATING = 0x80,
    B_24_HOURS = 0x02,
    B_BINARY = 0x04,
    B_SET = 0x80,
    D_VALID = 0x80,

    /* Enabled in B, and flagged in C. */
    EVENT_UPDATE = 0x10,
    EVENT_ALARM = 0x20,
    EVENT_PERIOD = 0x40,
    EVENTS = 0x70,
    C_INTERRUPT = 0x80,

    HOURS_PM = 0x80,
    ALARM_ANY = 0xc0,
    SATURDAY = 7,
    FEBRUARY = 2,
};

static struct rtc {
    uint8_t index;
    uint8_t registers[REGISTER_COUNT];
    uint64_t started; /* the tick at which the divider left its reset */
    uint64_t seen;    /* periods of the crystal since then, as far as the registers show */
} rtc;

static uint8_t *const registers = rtc.registers;

static uint32_t decode(uint8_t byte)
{
    return registers[B] & B_BINARY ? byte : from_bcd(byte);
}

static uint8_t encode(uint32_t number)
{
    return (uint8_t)(registers[B] & B_BINARY ? number : to_bcd(number));
}

/* Returns whether it wrapped around. */
static bool step(unsigned index, uint32_t first, uint32_t last)
{
    uint32_t next = decode(registers[index]) + 1;

    registers[index] = encode(next > last ? first : next);
    return next > last;
}

static bool step_hours(void)
{
    if (registers[B] & B_24_HOURS)
        return step(HOURS, 0, 23);

    uint8_t half = registers[HOURS] & HOURS_PM;
    registers[HOURS] ^= half;
    step(HOURS, 1, 12);
    bool turns = decode(registers[HOURS]) == 12;
    registers[HOURS] |= turns ? half ^ HOURS_PM : half;
    return turns && half == HOURS_PM;
}

static uint32_t days_in_month(void)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    uint32_t month = decode(registers[MONTH]);
    bool leap_day = month == FEBRUARY && decode(registers[YEAR]) % 4 == 0;

    return days[(month - 1) % COUNT_OF(days)] + (leap_day ? 1U : 0U);
}

static bool alarm_matches(enum rtc_register index)
{
    return registers[index + 1] >= ALARM_ANY || registers[index + 1] == registers[index];
}

static void pass_second(void)
{
    if (step(SECONDS, 0, 59) && step(MINUTES, 0, 59) && step_hours()) {
        step(WEEKDAY, 1, SATURDAY);
        if (step(DAY, 1, days_in_month()) && step(MONTH, 1, 12) && step(YEAR, 0, 99))
            step(PC_RTC_CENTURY, 0, 99);
    }
    registers[C] |= EVENT_UPDATE;
    if (alarm_matches(SECONDS) && alarm_matches(MINUTES) && alarm_matches(HOURS))
        registers[C] |= EVENT_ALARM;
}

static bool divider_runs(void)
{
    return (registers[A] & A_DIVIDER) == A_DIVIDER_RUNS;
}

/* In periods of the crystal, or 0. Rates 1 and 2 repeat rates 8 and 9. */
static uint64_t period(void)
{
    unsigned rate = registers[A] & A_RATE;
    return rate == 0 ? 0 : BIT((rate <= 2 ? rate + 7 : rate) - 1);
}

static void catch_up(void)
{
    uint64_t now = ticks_to_periods(vmm_ticks() - rtc.started, CRYSTAL_HZ);
    uint64_t every = period();

    if (!divider_runs())
        return;
    if (every != 0 && now / every != rtc.seen / every)
        registers[C] |= EVENT_PERIOD;
    for (uint64_t second = rtc.seen / CRYSTAL_HZ; second < now / CRYSTAL_HZ; second++) {
        if (!(registers[B] & B_SET))
            pass_second();
    }
    rtc.seen = now;
}

static bool interrupts(void)
{
    return registers[B] & registers[C] & EVENTS;
}

static void timer_expired(void);
static struct timer timer = {.expired = timer_expired, .irqs = BIT(PC_IRQ_RTC)};

/* While the line is up, a further event changes nothing that the guest could notice. */
static void update_line(void)
{
    bool periodic = (registers[B] & EVENT_PERIOD) && period() != 0;

    irq_set(PC_IRQ_RTC, interrupts());
    if (interrupts() || !divider_runs() || !(registers[B] & EVENTS))
        timer_cancel(&timer);
    else
        timer_set_periodic(&timer, rtc.started, periodic ? period() : CRYSTAL_HZ, CRYSTAL_HZ);
}

static void timer_expired(void)
{
    catch_up();
    update_line();
}

static uint32_t rtc_read(uint16_t offset)
{
    if (offset == INDEX)
        return UINT8_MAX;
    catch_up();
    uint8_t value = registers[rtc.index];

    if (rtc.index == A && divider_runs() && !(registers[B] & B_SET) &&
        rtc.seen % CRYSTAL_HZ >= CRYSTAL_HZ - UPDATE_WARNING)
        value |= A_UPDATING;
    if (rtc.index == C) {
        value |= interrupts() ? C_INTERRUPT : 0;
        registers[C] = 0;
    }
    update_line();
    return value;
}

/* The first update comes half a second after the divider's reset ends. */
static void write_a(uint8_t byte)
{
    if (!divider_runs()) {
        rtc.seen = CRYSTAL_HZ / 2;
        rtc.started = vmm_ticks() - periods_to_ticks(rtc.seen, CRYSTAL_HZ);
    }
    registers[A] = byte & (A_DIVIDER | A_RATE);
}

static void rtc_write(uint16_t offset, uint32_t value)
{
    uint8_t byte = (uint8_t)value;

    if (offset == INDEX) {
        rtc.index = byte % REGISTER_COUNT; /* the top bit masks NMIs, and there are none */
        return;
    }
    catch_up();
    if (rtc.index == A)
        write_a(byte);
    else if (rtc.index == B)
        registers[B] = byte & B_SET ? byte & (uint8_t)~EVENT_UPDATE : byte;
    else if (rtc.index != C && rtc.index != D)
        registers[rtc.index] = byte;
    update_line();
}

void rtc_attach(void)
{
    static const struct device device = {PORT_RTC, 2, 1, rtc_read, rtc_write};

    rtc = (struct rtc){
        .registers = {[WEEKDAY] = SATURDAY,
                      [DAY] = 1,
                      [MONTH] = 1,
                      [A] = A_DIVIDER_RUNS | A_1024_HZ,
                      [B] = B_24_HOURS,
                      [D] = D_VALID,
                      [PC_RTC_CENTURY] = 0x20},
        .started = vmm_ticks(),
    };
    bus_attach(&device);
}
