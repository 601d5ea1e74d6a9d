#include "tests/unit/fake_pc.h"

#define hpet(offset)            mmio_read(0xfed00000U + (offset), 8)
#define set_hpet(offset, value) mmio_write(0xfed00000U + (offset), 4, value)

#define ON_PIN_21   (21 << 9 | 0x4)
#define LEVEL       0x2
#define PERIODIC    0x48 /* with the bit that lets the comparator be set */
#define COUNTS_A_MS UINT64_C(100000)

PC_TEST(the_counter_runs_at_the_rate_it_states_while_it_is_enabled)
{
    assert_int_equal(hpet(0) >> 32, 10000000);
    set_hpet(0xf4, 1);
    fake_pass(MILLISECONDS);
    set_hpet(0x10, 1);
    fake_pass(2 * MILLISECONDS);
    set_hpet(0x10, 0);
    fake_pass(MILLISECONDS);
    assert_int_equal(hpet(0xf0), BIT(32) + 2 * COUNTS_A_MS);
    assert_int_equal(mmio_read(0xfed000f4, 4), 1);
    assert_false(timer_runs());
}

PC_TEST(a_periodic_timer_makes_an_edge_each_period)
{
    route(21, 0x41);
    set_hpet(0x120, ON_PIN_21 | PERIODIC);
    set_hpet(0x128, 3 * COUNTS_A_MS);
    set_hpet(0x128, COUNTS_A_MS);
    set_hpet(0x10, 1);
    fake_pass(3 * MILLISECONDS - 1);
    assert_int_equal(take_interrupt(), 0);
    for (unsigned i = 0; i < 2; i++) {
        fake_pass(i == 0 ? 1 : MILLISECONDS);
        assert_int_equal(take_interrupt(), 0x41);
        end_interrupt();
        assert_int_equal(take_interrupt(), 0);
    }
    assert_int_equal(hpet(0x128), 5 * COUNTS_A_MS);
}

PC_TEST(a_level_stays_until_its_status_is_cleared_and_a_comparator_wraps)
{
    route(21, 0x8041);
    set_hpet(0xf0, UINT32_MAX);
    set_hpet(0x100, ON_PIN_21 | LEVEL);
    set_hpet(0x108, COUNTS_A_MS);
    set_hpet(0x10, 1);
    halt_guest();
    assert_int_equal(hpet(0xf0), BIT(32) + COUNTS_A_MS);
    assert_int_equal(take_interrupt(), 0x41);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0x41);
    assert_int_equal(hpet(0x20), 1);
    set_hpet(0x20, 1);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0);
}
