/* A halt lasts only while some timer's interrupt could reach the processor. */
#include "tests/unit/fake_pc.h"

static void start_pit(void)
{
    out8(0x43, 0x34);
    out8(0x40, 0);
    out8(0x40, 0x10);
}

PC_TEST(a_timer_whose_line_is_masked_wakes_nothing)
{
    start_pit();
    out8(0x21, 0x01);
    route(4, 0x34);
    assert_halt_ends_the_run();
    out8(0x21, 0xfe);
    halt_guest();
    assert_int_equal(take_interrupt(), 0x08);
    assert_halt_ends_the_run(); /* it is still in service */
}

PC_TEST(nor_does_one_below_the_task_priority)
{
    start_pit();
    route(2, 0x30);
    set_apic(0x320, 0x20031);
    set_apic(0x380, 1000000);
    set_apic(0x80, 0x30);
    assert_halt_ends_the_run();
    set_apic(0x80, 0x20);
    halt_guest();
    assert_int_equal(take_interrupt(), 0x30);
}

PC_TEST(nor_does_one_whose_line_is_stuck_high)
{
    route(4, 0x34);
    out8(0x3f9, 0x03);
    assert_int_equal(take_interrupt(), 0x34);
    end_interrupt();
    assert_halt_ends_the_run();

    route(21, 0x41);
    mmio_write(0xfed00100, 4, 21 << 9 | 0x4e);
    mmio_write(0xfed00108, 4, 100000);
    mmio_write(0xfed00010, 4, 1);
    halt_guest();
    assert_int_equal(take_interrupt(), 0x41);
    end_interrupt();
    assert_halt_ends_the_run();
}

PC_TEST(an_nmi_ends_a_halt_with_interrupts_off_unless_it_is_blocked)
{
    fake.guest.rflags = 0;
    start_pit();
    route(2, 0x30);
    assert_halt_ends_the_run();
    route(2, 0x400);
    halt_guest();
    assert_int_equal(fake.nmis, 1);
    assert_halt_ends_the_run();
}

PC_TEST(a_single_step_ends_it_at_once)
{
    fake.guest.rflags = RFLAGS_TF;
    halt_guest();
    assert_int_equal(fake.now, TICKS_PER_SECOND);
}
