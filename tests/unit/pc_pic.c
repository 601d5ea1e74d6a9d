/* Against Intel's 8259A data sheet. */
#include "tests/unit/fake_pc.h"

static void initialise(uint8_t icw4)
{
    out8(0x20, 0x11);
    out8(0x21, 0x30);
    out8(0x21, 0x04);
    out8(0x21, icw4);
    out8(0xa0, 0x11);
    out8(0xa1, 0x38);
    out8(0xa1, 0x02);
    out8(0xa1, icw4);
}

PC_TEST(it_is_silent_until_it_is_initialised)
{
    pulse(3);
    assert_int_equal(take_interrupt(), 0);
    initialise(1);
    assert_int_equal(in8(0x21), 0);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(a_masked_request_waits)
{
    initialise(1);
    out8(0x21, 0x08);
    pulse(3);
    assert_int_equal(take_interrupt(), 0);
    assert_int_equal(in8(0x20), 0x08);
    out8(0x21, 0);
    assert_int_equal(take_interrupt(), 0x33);
    assert_int_equal(in8(0x20), 0);
    out8(0x20, 0x0b);
    assert_int_equal(in8(0x20), 0x08);
}

PC_TEST(only_a_higher_priority_nests)
{
    initialise(1);
    pulse(5);
    pulse(3);
    assert_int_equal(take_interrupt(), 0x33);
    assert_int_equal(take_interrupt(), 0);
    pulse(1);
    assert_int_equal(take_interrupt(), 0x31);
    out8(0x20, 0x20);
    assert_int_equal(take_interrupt(), 0);
    out8(0x20, 0x63);
    assert_int_equal(take_interrupt(), 0x35);
}

PC_TEST(the_slave_needs_both_ends_of_interrupt)
{
    initialise(1);
    pulse(12);
    pulse(13);
    assert_int_equal(take_interrupt(), 0x3c);
    out8(0xa0, 0x20);
    assert_int_equal(take_interrupt(), 0);
    out8(0x20, 0x20);
    assert_int_equal(take_interrupt(), 0x3d);
}

PC_TEST(a_level_repeats_and_an_edge_does_not)
{
    initialise(3);
    irq_set(5, true);
    assert_int_equal(take_interrupt(), 0x35);
    assert_int_equal(take_interrupt(), 0);
    out8(0x4d0, 0xff);
    assert_int_equal(in8(0x4d0), 0xf8);
    assert_int_equal(take_interrupt(), 0x35);
    irq_set(5, false);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(priorities_rotate)
{
    initialise(1);
    out8(0x20, 0xc4);
    pulse(3);
    pulse(5);
    assert_int_equal(take_interrupt(), 0x35);
    out8(0x20, 0xa0);
    pulse(5);
    assert_int_equal(take_interrupt(), 0x33);
}

PC_TEST(the_special_mask_lets_lower_priorities_in)
{
    initialise(1);
    pulse(3);
    pulse(5);
    assert_int_equal(take_interrupt(), 0x33);
    out8(0x21, 0x08);
    assert_int_equal(take_interrupt(), 0);
    out8(0x20, 0x68);
    assert_int_equal(take_interrupt(), 0x35);
}

PC_TEST(a_poll_acknowledges)
{
    initialise(1);
    pulse(6);
    out8(0x20, 0x0c);
    assert_int_equal(in8(0x20), 0x86);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(it_reaches_the_processor_only_through_lint0)
{
    initialise(1);
    set_apic(0x350, 0x10700);
    pulse(3);
    assert_int_equal(take_interrupt(), 0);
    set_apic(0x350, 0x700);
    assert_int_equal(take_interrupt(), 0x33);
}
