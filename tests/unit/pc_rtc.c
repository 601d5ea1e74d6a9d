/* Against Motorola's MC146818A data sheet. */
#include "tests/unit/fake_pc.h"

static uint32_t get(uint8_t index)
{
    out8(0x70, index);
    return in8(0x71);
}

static void set(uint8_t index, uint32_t value)
{
    out8(0x70, index);
    out8(0x71, value);
}

/* One byte each: century, year, month, day, weekday, hours, minutes, seconds. */
static const uint8_t fields[] = {0, 2, 4, 6, 7, 8, 9, 0x32};

static uint64_t now(void)
{
    uint64_t time = 0;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        time |= (uint64_t)get(fields[i]) << (8 * i);
    return time;
}

static uint64_t second_after(uint8_t mode, uint64_t time)
{
    set(11, 0x80U | mode);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        set(fields[i], (uint8_t)(time >> (8 * i)));
    fake_pass(2 * TICKS_PER_SECOND);
    set(11, mode);
    fake_pass(TICKS_PER_SECOND);
    return now();
}

PC_TEST(it_starts_valid_in_2000_and_runs)
{
    assert_int_equal(get(13), 0x80);
    fake_pass(3661 * TICKS_PER_SECOND);
    assert_int_equal(now(), 0x2000010107010101);
    assert_false(timer_runs());
}

PC_TEST(the_calendar_carries)
{
    assert_int_equal(second_after(2, 0x1999123107235959), 0x2000010101000000);
    assert_int_equal(second_after(2, 0x2024022804235959), 0x2024022905000000);
    assert_int_equal(second_after(2, 0x2023022803235959), 0x2023030104000000);
    assert_int_equal(second_after(6, 0x1417041e01173b3b), 0x1417050102000000);
}

PC_TEST(twelve_hours_turn_at_twelve)
{
    assert_int_equal(second_after(0, 0x2000010101115959), 0x2000010101920000);
    assert_int_equal(second_after(0, 0x2000010101925959), 0x2000010101810000);
    assert_int_equal(second_after(0, 0x2000010101915959), 0x2000010202120000);
}

PC_TEST(an_update_is_announced_244_microseconds_ahead)
{
    fake_pass(TICKS_PER_SECOND - 250 * MICROSECONDS);
    assert_int_equal(get(10), 0x26);
    fake_pass(10 * MICROSECONDS);
    assert_int_equal(get(10), 0xa6);
}

PC_TEST(the_first_update_is_half_a_second_after_a_reset)
{
    set(10, 0x76);
    fake_pass(5 * TICKS_PER_SECOND);
    set(10, 0x26);
    fake_pass(499 * MILLISECONDS);
    assert_int_equal(get(0), 0);
    fake_pass(MILLISECONDS);
    assert_int_equal(get(0), 1);
}

PC_TEST(the_periodic_interrupt_waits_for_register_c)
{
    route(8, 0x38);
    set(10, 0x2f);
    set(11, 0x42);
    fake_pass(500 * MILLISECONDS);
    assert_int_equal(take_interrupt(), 0x38);
    end_interrupt();
    fake_pass(500 * MILLISECONDS);
    assert_int_equal(take_interrupt(), 0);
    assert_int_equal(get(12), 0xd0);
    assert_int_equal(get(12), 0);
    fake_pass(500 * MILLISECONDS);
    assert_int_equal(take_interrupt(), 0x38);
}

PC_TEST(an_alarm_wakes_a_halt)
{
    route(8, 0x38);
    set(1, 0x05);
    set(3, 0x01);
    set(5, 0xff);
    set(11, 0x22);
    halt_guest();
    assert_int_equal(now(), 0x2000010107000105);
    assert_int_equal(get(12) & 0xa0, 0xa0);
}

PC_TEST(memory_is_kept_and_nonsense_is_survived)
{
    set(0xff, 0x5a);
    assert_int_equal(get(0x7f), 0x5a);
    assert_int_equal(second_after(2, 0xffff00ffffffffff), 0xffff010101000000);
}
