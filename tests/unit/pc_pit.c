/* Against Intel's 82C54 data sheet. */
#include "tests/unit/fake_pc.h"

static void program(uint8_t control, uint16_t count)
{
    uint16_t port = 0x40 + (control >> 6);

    out8(0x43, control);
    out8(port, count & 0xffU);
    out8(port, count >> 8U);
}

static void pass_counts(uint64_t counts)
{
    fake_pass(periods_to_ticks(counts, 1193182));
}

static uint32_t count_of(uint16_t port)
{
    uint32_t low = in8(port);
    return low | in8(port) << 8;
}

#define output() (in8(0x61) >> 5 & 1)

PC_TEST(the_rate_generator_ticks_on_pin_2)
{
    route(2, 0x30);
    program(0x34, 4773);
    for (unsigned i = 0; i < 3; i++) {
        pass_counts(4772);
        assert_int_equal(take_interrupt(), 0);
        pass_counts(1);
        assert_int_equal(take_interrupt(), 0x30);
        end_interrupt();
    }
    out8(0x43, 0x30);
    assert_false(timer_runs());
}

PC_TEST(a_strobe_interrupts_once_and_zero_means_65536)
{
    route(2, 0x30);
    program(0x38, 0);
    pass_counts(65535);
    assert_int_equal(take_interrupt(), 0);
    pass_counts(1);
    assert_int_equal(take_interrupt(), 0x30);
    assert_false(timer_runs());
}

PC_TEST(the_gate_pauses_mode_0_and_the_output_rises_at_zero)
{
    program(0xb0, 1000);
    pass_counts(50);
    assert_int_equal(count_of(0x42), 1000);
    out8(0x61, 1);
    pass_counts(400);
    out8(0x61, 0);
    pass_counts(5000);
    out8(0x61, 1);
    pass_counts(599);
    assert_int_equal(output(), 0);
    pass_counts(2);
    assert_int_equal(output(), 1);
    assert_int_equal(count_of(0x42), 0xffff);
}

PC_TEST(the_gate_triggers_a_one_shot)
{
    program(0xb2, 100);
    assert_int_equal(output(), 1);
    out8(0x61, 1);
    out8(0x61, 0);
    pass_counts(99);
    assert_int_equal(output(), 0);
    pass_counts(1);
    assert_int_equal(output(), 1);
}

PC_TEST(a_square_wave_counts_by_two)
{
    out8(0x61, 1);
    program(0xb6, 100);
    pass_counts(10);
    assert_int_equal(count_of(0x42), 80);
    assert_int_equal(output(), 1);
    pass_counts(40);
    assert_int_equal(output(), 0);
}

PC_TEST(a_latch_holds_until_it_is_read)
{
    program(0x34, 1000);
    pass_counts(100);
    out8(0x43, 0x00);
    pass_counts(100);
    out8(0x43, 0x00);
    assert_int_equal(count_of(0x40), 900);
    assert_int_equal(count_of(0x40), 800);
}

PC_TEST(read_back_gives_the_status_first)
{
    out8(0x43, 0x34);
    out8(0x43, 0xe2);
    assert_int_equal(in8(0x40), 0xf4);
    program(0x34, 1000);
    out8(0x43, 0xc2);
    pass_counts(100);
    assert_int_equal(in8(0x40), 0xb4);
    assert_int_equal(count_of(0x40), 1000);
}

PC_TEST(single_bytes_and_decimal_counts)
{
    out8(0x43, 0x60);
    out8(0x41, 2);
    pass_counts(1);
    assert_int_equal(in8(0x41), 1);
    program(0x71, 0x1000);
    pass_counts(1);
    assert_int_equal(count_of(0x41), 0x0999);
}
