#include "abi/traffic.h"
#include "tests/unit/fake_virtio_driver.h"
#include "vmm-user/x86/pc/window.h"

PC_TEST(it_switches_the_trace_and_counts_only_its_own_traffic)
{
    start_device(BLOCK);
    out8(WINDOW_PORT, WINDOW_MUTED);
    out8(0x3f8, 'a');
    block_request(0, 0, 512);
    assert_false(fake.tracing);

    out8(WINDOW_PORT, WINDOW_MUTED | WINDOW_OPEN);
    assert_true(fake.tracing);
    out8(0x3f8, 'b');
    block_request(1, 0, 1024);
    out8(WINDOW_PORT, 0);
    assert_false(fake.tracing);
    assert_string_equal(fake.log, "window serial=1 block=1024 udp=0");
    out8(0x3f8, 'c');
    assert_string_equal(fake.output, "c");
}

PC_TEST(timers_wait_until_the_guest_halts_or_the_window_closes)
{
    set_apic(0x320, 0x200ec);
    set_apic(0x380, 50000);
    out8(WINDOW_PORT, WINDOW_OPEN);
    fake_pass(TICKS_PER_SECOND);
    assert_int_equal(take_interrupt(), 0);
    window_halt();
    assert_int_equal(take_interrupt(), 0xec);
    end_interrupt();
    fake_pass(TICKS_PER_SECOND);
    assert_int_equal(take_interrupt(), 0);
    out8(WINDOW_PORT, 0);
    fake_pass(1);
    assert_int_equal(take_interrupt(), 0xec);
}
