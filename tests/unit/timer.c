/* The timers, and the halt that sleeps on them. */
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/halt.h"

static uint64_t first_at, second_at;

static void note_first(void)
{
    first_at = fake.now;
}

static void note_second(void)
{
    second_at = fake.now;
}

static struct timer first = {.expired = note_first};
static struct timer second = {.expired = note_second};

static enum wake_state after_second(void)
{
    return second_at != 0 ? WAKE_NOW : timer_is_set(&second) ? WAKE_LATER : WAKE_NEVER;
}

static int set_up(void **state)
{
    (void)state;
    fake_reset();
    halt_remove_wakers();
    first_at = second_at = 0;
    return 0;
}

TEST_AFTER_SET_UP(each_goes_off_at_its_own_time)
{
    timer_set(&second, 200);
    timer_set(&first, 100);
    fake_pass(1000);
    assert_int_equal(first_at, 100);
    assert_int_equal(second_at, 200);
    assert_false(timer_runs());
    assert_int_equal(fake.deadline, VMM_TIMER_NEVER);
}

TEST_AFTER_SET_UP(a_timer_can_be_moved_and_cancelled)
{
    timer_set(&first, 100);
    timer_set(&second, 200);
    timer_set(&first, 300);
    assert_int_equal(fake.deadline, 200);
    timer_cancel(&second);
    fake_pass(1000);
    assert_int_equal(first_at, 300);
    assert_int_equal(second_at, 0);
}

TEST_AFTER_SET_UP(held_timers_go_off_afterwards)
{
    timer_set(&first, 100);
    timers_hold(true);
    fake_pass(500);
    timers_hold(false);
    fake_pass(1);
    assert_int_equal(first_at, 500);
}

TEST_AFTER_SET_UP(a_period_keeps_its_phase_and_leaves_the_guest_time)
{
    fake.now = 2500000;
    timer_set_periodic(&first, 7, 1, 1000);
    assert_int_equal(fake.deadline, 3000007);
    timer_set_periodic(&first, 0, 1, 100000000);
    assert_in_range(fake.deadline - fake.now, 50000, 50010);
}

TEST_AFTER_SET_UP(conversions_last_for_years_and_are_never_early)
{
    const uint64_t year = UINT64_C(365) * 86400;

    timers_init(5000000000);
    assert_int_equal(ticks_to_periods(year * 5000000000 + 4999999999, 1000000000),
                     year * 1000000000 + 999999999);
    assert_int_equal(periods_to_ticks(3 * year + 1, 3), year * 5000000000 + 1666666667);
}

TEST_AFTER_SET_UP(a_halt_sleeps_past_timers_that_do_not_wake)
{
    halt_add_waker(after_second);
    timer_set(&first, 100);
    timer_set(&second, 200);
    halt_guest();
    assert_int_equal(first_at, 100);
    assert_int_equal(fake.now, 200);
}

TEST_AFTER_SET_UP(a_halt_that_nothing_can_end_stops_at_once)
{
    halt_add_waker(after_second);
    timer_set(&first, 100);
    assert_stops(halt_guest(), VMM_STOP_HALTED, "no device can wake it");
    assert_int_equal(fake.now, 0);
}
