/* Against the Intel SDM, volume 3A. The timer counts at 100 MHz. */
#include "tests/unit/fake_pc.h"

#define send_self(vector) set_apic(0x300, 0x40000 | (vector))

PC_TEST(registers_keep_only_their_own_bits)
{
    assert_true(fake.has_apic);
    set_apic(0x30, 0);
    assert_int_equal(apic(0x30), 0x50014);
    set_apic(0xe0, 0);
    assert_int_equal(apic(0xe0), 0x0fffffff);
    set_apic(0x320, UINT32_MAX);
    assert_int_equal(apic(0x320), 0x300ff);
    set_apic(0x200, UINT32_MAX);
    set_apic(0xff0, UINT32_MAX);
    assert_int_equal(apic(0x200) | apic(0xff0), 0);
}

PC_TEST(the_highest_class_goes_first_and_blocks_its_own)
{
    send_self(0x41);
    send_self(0x52);
    send_self(0x51);
    assert_int_equal(apic(0x220), 0x00060002);
    assert_int_equal(take_interrupt(), 0x52);
    assert_int_equal(apic(0x120), 0x00040000);
    assert_int_equal(apic(0xa0), 0x50);
    assert_int_equal(take_interrupt(), 0);
    send_self(0x60);
    assert_int_equal(take_interrupt(), 0x60);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0x51);
}

PC_TEST(the_task_priority_holds_interrupts_back)
{
    set_apic(0x80, 0x40);
    send_self(0x4f);
    assert_int_equal(take_interrupt(), 0);
    set_apic(0x80, 0x3f);
    assert_int_equal(take_interrupt(), 0x4f);
}

PC_TEST(an_interrupt_that_the_guest_cannot_take_is_kept)
{
    fake.guest.rflags = 0;
    send_self(0x40);
    assert_int_equal(take_interrupt(), 0);
    assert_stops(halt_guest(), VMM_STOP_HALTED, "halted");
    fake.guest.rflags = RFLAGS_IF;
    halt_guest();
    assert_int_equal(take_interrupt(), 0x40);
}

static bool reaches(uint32_t destination, uint32_t command)
{
    set_apic(0x310, destination << 24);
    set_apic(0x300, command | 0x40);
    bool taken = take_interrupt() == 0x40;
    end_interrupt();
    return taken;
}

PC_TEST(a_command_reaches_only_its_destination)
{
    set_apic(0xd0, 0x12000000);
    assert_true(reaches(0, 0) && reaches(0xff, 0) && reaches(1, 0x80000) && reaches(0x22, 0x800));
    assert_false(reaches(1, 0) || reaches(0, 0xc0000) || reaches(0x01, 0x800) || reaches(0, 0x500));
    set_apic(0xe0, 0);
    assert_true(reaches(0x13, 0x800));
    assert_false(reaches(0x22, 0x800));
}

PC_TEST(an_illegal_vector_is_an_error)
{
    set_apic(0x370, 0xfe);
    send_self(0x05);
    assert_int_equal(take_interrupt(), 0xfe);
    assert_int_equal(apic(0x280), 0);
    set_apic(0x280, 0);
    assert_int_equal(apic(0x280), 0x60);
}

PC_TEST(disabling_masks_every_entry)
{
    set_apic(0xf0, 0xff);
    set_apic(0x320, 0x40);
    assert_int_equal(apic(0x320), 0x10040);
    assert_int_equal(apic(0x350), 0x10700);
    send_self(0x40);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(a_one_shot_counts_down_and_wakes_a_halt_once)
{
    set_apic(0x3e0, 0x03);
    set_apic(0x320, 0xec);
    set_apic(0x380, 62500);
    fake_pass(4 * MILLISECONDS);
    assert_int_equal(apic(0x390), 37500);
    halt_guest();
    assert_int_equal(fake.now, 1010 * MILLISECONDS);
    assert_int_equal(take_interrupt(), 0xec);
    assert_int_equal(apic(0x390), 0);
    end_interrupt();
    assert_stops(halt_guest(), VMM_STOP_HALTED, "halted");
}

PC_TEST(a_periodic_timer_reloads_until_its_count_is_zero)
{
    set_apic(0x3e0, 0x0b);
    set_apic(0x320, 0x200ec);
    set_apic(0x380, 100000);
    for (unsigned i = 0; i < 3; i++) {
        fake_pass(999 * MICROSECONDS);
        assert_int_equal(apic(0x390), 100);
        assert_int_equal(take_interrupt(), 0);
        fake_pass(MICROSECONDS);
        assert_int_equal(take_interrupt(), 0xec);
        end_interrupt();
    }
    set_apic(0x380, 0);
    assert_false(timer_runs());
}

PC_TEST(a_masked_timer_counts_in_silence_and_a_new_divider_keeps_the_count)
{
    set_apic(0x380, 100000);
    fake_pass(MILLISECONDS);
    set_apic(0x3e0, 0x0b);
    assert_int_equal(apic(0x390), 50000);
    fake_pass(100 * MICROSECONDS);
    assert_int_equal(apic(0x390), 40000);
    fake_pass(MILLISECONDS);
    set_apic(0x320, 0xec);
    fake_pass(MILLISECONDS);
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(nmis_to_self_collapse_while_one_is_served)
{
    set_apic(0xf0, 0xff);
    for (unsigned i = 0; i < 3; i++) {
        set_apic(0x300, 0x4400);
        take_interrupt();
    }
    assert_int_equal(fake.nmis, 1);
    fake_pass(MILLISECONDS);
    assert_true(irq_news); /* a refused one is tried again even without a window */
    for (unsigned i = 0; i < 2; i++) {
        fake.in_nmi = false;
        take_interrupt();
    }
    assert_int_equal(fake.nmis, 2);
}

PC_TEST(a_level_that_it_refused_is_offered_again_when_it_is_enabled)
{
    set_apic(0xf0, 0xff);
    route(20, 0x8040);
    irq_set(20, true);
    set_apic(0xf0, 0x1ff);
    assert_int_equal(take_interrupt(), 0x40);
}

PC_TEST(the_timer_is_no_faster_than_a_slow_emulators_tsc)
{
    timers_init(4000000);
    set_apic(0x3e0, 0x0b);
    set_apic(0x380, 1000);
    fake_pass(400);
    assert_int_equal(apic(0x390), 600);
}
