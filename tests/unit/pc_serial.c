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

PC_TEST(a_driver_that_sets_no_modem_line_still_gets_input_and_its_interrupt)
{
    route(4, 0x34);
    out8(0x3fc, 0);
    out8(0x3f9, 0x01);
    fake.input = "a";
    halt_guest();
    assert_int_equal(take_interrupt(), 0x34);
    assert_int_equal(in8(0x3f8), 'a');
}

PC_TEST(a_change_of_a_modem_input_is_latched_and_interrupts)
{
    route(4, 0x34);
    out8(0x3fc, 0x1c);
    assert_int_equal(in8(0x3fe), 0xc3); /* CTS and DSR fell; a ring's start does not count */
    out8(0x3f9, 0x08);
    assert_int_equal(take_interrupt(), 0);
    out8(0x3fc, 0x10);
    out8(0x3fc, 0x18);
    assert_int_equal(take_interrupt(), 0x34);
    assert_int_equal(in8(0x3fa), 0x00);
    assert_int_equal(in8(0x3fe), 0x8c);
    assert_int_equal(in8(0x3fa), 0x01);
}

PC_TEST(for_linux_out2_connects_the_line)
{
    pc_expect_linux();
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
    assert_false(timer_runs());
}

PC_TEST(for_linux_input_is_held_back_without_rts)
{
    pc_expect_linux();
    fake.input = "ab";
    assert_int_equal(in8(0x3fd), 0x61);
    out8(0x3fc, 0x01);
    assert_int_equal(in8(0x3fd), 0x60);
    assert_int_equal(in8(0x3f8), 0);
    out8(0x3fc, 0x03);
    assert_int_equal(in8(0x3f8), 'a');
    assert_int_equal(in8(0x3f8), 'b');
}
