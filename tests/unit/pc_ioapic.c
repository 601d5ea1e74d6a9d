/* Against Intel's 82093AA data sheet. */
#include "tests/unit/fake_pc.h"

PC_TEST(it_has_24_masked_entries)
{
    assert_int_equal(ioapic(1), 0x170011);
    assert_int_equal(ioapic(0x3e), 0x10000);
    set_ioapic(0x40, UINT32_MAX);
    assert_int_equal(ioapic(0x40), 0);
    set_ioapic(0, UINT32_MAX);
    assert_int_equal(ioapic(0), 0x0f000000);
    set_ioapic(0x10, UINT32_MAX);
    set_ioapic(0x11, UINT32_MAX);
    assert_int_equal(ioapic(0x10), 0x1afff);
    assert_int_equal(ioapic(0x11), 0xff000000);
}

PC_TEST(an_edge_is_sent_once_and_lost_while_masked)
{
    pulse(5);
    route(5, 0x45);
    assert_int_equal(take_interrupt(), 0);
    irq_set(5, true);
    assert_int_equal(take_interrupt(), 0x45);
    end_interrupt();
    irq_set(5, true);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(a_level_is_sent_again_after_each_end_of_interrupt)
{
    irq_set(5, true);
    route(5, 0x8045);
    assert_int_equal(take_interrupt(), 0x45);
    assert_int_equal(ioapic(0x1a), 0xc045);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0x45);
    irq_set(5, false);
    end_interrupt();
    assert_int_equal(ioapic(0x1a), 0x8045);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(another_processor_is_not_this_one)
{
    route(5, 0x45);
    set_ioapic(0x1b, 0x01000000);
    pulse(5);
    assert_int_equal(take_interrupt(), 0);
}
