/* The UART's interrupt line and flow control. uart.c tests its registers. */
#include "tests/unit/fake_pc.h"

PC_TEST(each_byte_sent_makes_an_edge)
{
    route(4, 0x34);
    out8(0x3f9, 0x02);
    assert_int_equal(take_interrupt(), 0x34);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0);
    out8(0x3f8, 'x');
    assert_int_equal(take_interrupt(), 0x34);
    assert_string_equal(fake.output, "x");
}

PC_TEST(out2_connects_the_line)
{
    route(4, 0x34);
    out8(0x3fc, 0x03);
    out8(0x3f9, 0x02);
    assert_int_equal(take_interrupt(), 0);
    out8(0x3fc, 0x0b);
    assert_int_equal(take_interrupt(), 0x34);
}

PC_TEST(input_interrupts_within_10_milliseconds)
{
    route(4, 0x34);
    out8(0x3f9, 0x01);
    fake_pass(55 * MILLISECONDS);
    assert_int_equal(take_interrupt(), 0);
    fake.input = "a";
    fake_pass(10 * MILLISECONDS);
    assert_int_equal(take_interrupt(), 0x34);
    assert_int_equal(in8(0x3fa), 0x04);
    assert_int_equal(in8(0x3f8), 'a');
    assert_int_equal(in8(0x3fa), 0x01);
    out8(0x3f9, 0);
    fake_pass(10 * MILLISECONDS);
    assert_false(timers_pending());
}

PC_TEST(input_is_held_back_without_rts)
{
    fake.input = "ab";
    assert_int_equal(in8(0x3fd), 0x61);
    out8(0x3fc, 0x01);
    assert_int_equal(in8(0x3fd), 0x60);
    assert_int_equal(in8(0x3f8), 0);
    out8(0x3fc, 0x03);
    assert_int_equal(in8(0x3f8), 'a');
    assert_int_equal(in8(0x3f8), 'b');
}
