/* Against the PCI Local Bus Specification 3.0, and Virtio 1.1's "Virtio Over PCI Bus". */
#include "tests/unit/fake_virtio_driver.h"

PC_TEST(only_what_is_plugged_in_answers)
{
    assert_int_equal(pci_read(0, 0x0a, 2), 0x0600);
    assert_int_equal(pci_read(NET, 0, 4), 0x10411af4);
    assert_int_equal(pci_read(BLOCK, 0, 4), 0x10421af4);
    assert_int_equal(pci_read(3, 0, 4) & pci_read(31, 0, 4), UINT32_MAX);
    assert_int_equal(pci_read(NET, 0x100, 4) & pci_read(NET, 0x10000, 4), UINT32_MAX);
    bus_write(0xcf8, 4, 0x7f000803);
    assert_int_equal(bus_read(0xcf8, 4), 0x800);
    assert_int_equal(bus_read(0xcfc, 4), UINT32_MAX);
}

PC_TEST(a_bar_can_be_sized_moved_and_switched_off)
{
    uint64_t before = region(NET, COMMON);

    pc_expect_linux();
    for (uint32_t offset = 0; offset < 0x100; offset += 4) {
        pci_write(0, offset, 4, UINT32_MAX);
        pci_write(NET, offset, 4, UINT32_MAX);
    }
    assert_int_equal(pci_read(NET, 0, 4), 0x10411af4);
    assert_int_equal(pci_read(NET, 0x10, 4), 0xfffff000);
    assert_int_equal(pci_read(NET, 0x14, 4), 0);
    pci_write(NET, 0x10, 4, 0xe8000000);
    assert_int_equal(common(NET, 0x12, 2), 2);
    assert_int_equal(mmio_read(before + 0x12, 2), 0xffff);
    pci_write(NET, 4, 2, 0);
    assert_int_equal(common(NET, 0x12, 2), 0xffff);
}

PC_TEST(the_line_stays_up_until_the_isr_is_read)
{
    route(pci_read(BLOCK, 0x3c, 1), 0x8050);
    start_device(BLOCK);
    pci_write(BLOCK, 4, 2, 0x406);
    block_request(0, 0, 512);
    assert_int_equal(pci_read(BLOCK, 6, 2), 0x18);
    assert_int_equal(take_interrupt(), 0);
    pci_write(BLOCK, 4, 2, 0x006);
    assert_int_equal(take_interrupt(), 0x50);
    assert_int_equal(mmio_read(region(BLOCK, ISR), 1), 1);
    assert_int_equal(mmio_read(region(BLOCK, ISR), 1), 0);
    end_interrupt();
    assert_int_equal(take_interrupt(), 0);
}

PC_TEST(features_that_were_not_offered_are_refused)
{
    set_common(BLOCK, 0, 4, 1);
    assert_int_equal(common(BLOCK, 4, 4), 1);
    set_common(BLOCK, 0, 4, 2);
    assert_int_equal(common(BLOCK, 4, 4), 0);
    negotiate(BLOCK, BIT(32) | BIT(28));
    assert_int_equal(status_of(BLOCK), 0x03);
    negotiate(BLOCK, 0);
    assert_int_equal(status_of(BLOCK), 0x03);
    negotiate(BLOCK, BIT(32) | BIT(2));
    assert_int_equal(status_of(BLOCK), 0x0b);
}

PC_TEST(an_enabled_queue_is_fixed_until_a_reset)
{
    start_device(BLOCK);
    set_common(BLOCK, 0x18, 2, 256);
    set_common(BLOCK, 0x34, 4, 1);
    assert_int_equal(common(BLOCK, 0x18, 2), QUEUE_SIZE);
    assert_int_equal(common(BLOCK, 0x30, 8), USED(BLOCK, 0));
    set_common(BLOCK, 0x14, 1, 0);
    assert_int_equal(common(BLOCK, 0x1c, 2), 0);
    assert_int_equal(common(BLOCK, 0x18, 2), 256);
    set_common(BLOCK, 0x16, 2, 1);
    assert_int_equal(common(BLOCK, 0x18, 2), 0);
}

PC_TEST(configuration_space_has_a_window_on_the_bar)
{
    uint32_t window = capability(BLOCK, 5);
    uint32_t offset = pci_read(BLOCK, capability(BLOCK, COMMON) + 8, 4);

    pci_write(BLOCK, window + 8, 4, offset + 0x18);
    pci_write(BLOCK, window + 12, 4, 2);
    assert_int_equal(pci_read(BLOCK, window + 16, 2), 256);
    pci_write(BLOCK, window + 16, 2, 16);
    assert_int_equal(common(BLOCK, 0x18, 2), 16);
}
