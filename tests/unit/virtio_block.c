/* Against Virtio 1.1, "Block Device". */
#include "tests/unit/fake_virtio_driver.h"

PC_TEST(sectors_are_read_and_written)
{
    start_device(BLOCK);
    assert_int_equal(mmio_read(region(BLOCK, CONFIG), 8), 11);
    assert_int_equal(block_request(0, 2, 1024), 0);
    assert_int_equal(used_length(BLOCK, 0, 0), 1025);
    assert_int_equal(peek(BUFFER + 511, 2), 0x0403);
    assert_int_equal(block_request(1, 7, 512), 0);
    assert_int_equal(used_length(BLOCK, 0, 1), 1);
    assert_memory_equal(&disk[7 * 512 - 1], "\x07\x03", 2);
    assert_memory_equal(&disk[8 * 512 - 1], "\x03\x09", 2);
}

PC_TEST(the_last_sector_is_whole_though_the_file_is_not)
{
    start_device(BLOCK);
    assert_int_equal(block_request(0, 10, 512), 0);
    assert_int_equal(peek(BUFFER + 99, 2), 0x000b);
    memset(ram + BUFFER, 0xee, 1024);
    assert_int_equal(block_request(1, 9, 1024), 0);
    memset(ram + BUFFER, 0, 1024);
    assert_int_equal(block_request(0, 10, 512), 0);
    assert_int_equal(peek(BUFFER + 511, 2), 0x00ee);
}

PC_TEST(a_request_may_be_cut_anywhere)
{
    start_device(BLOCK);
    poke(0x2000, 4 << 8, 8);
    offer(BLOCK, 0, {0x1000, 7, NEXT, 1}, {0x2000, 9, NEXT, 2}, {0x3000, 0, NEXT | WRITE, 3},
          {0x3000, 500, NEXT | WRITE, 4}, {0x4000, 13, WRITE, 0});
    assert_int_equal(peek(0x3000 + 499, 2), 5);
    assert_int_equal(peek(0x4000 + 11, 2), 5);
    assert_int_equal(used_length(BLOCK, 0, 0), 513);
}

PC_TEST(a_bad_request_gets_a_status_and_the_device_goes_on)
{
    start_device(BLOCK);
    assert_int_equal(block_request(0, 10, 1024), 1);
    assert_int_equal(block_request(1, UINT64_MAX, 512), 1);
    assert_int_equal(block_request(1, BIT(55), 512), 1);
    assert_int_equal(block_request(1, 0, 100), 1);
    assert_int_equal(block_request(11, 0, 16), 2);
    assert_int_equal(disk[0], 1);
    assert_int_equal(block_request(4, 0, 0), 0);
    assert_int_equal(block_request(8, 0, 20), 0);
    assert_string_equal(ram + BUFFER, "airlock");
}

PC_TEST(the_indices_wrap_and_interrupts_can_be_declined)
{
    start_device(BLOCK);
    poke(AVAILABLE(BLOCK, 0), 1, 2);
    for (unsigned i = 0; i < 65540; i++)
        assert_int_equal(block_request(4, 0, 0), 0);
    assert_int_equal(used_count(BLOCK, 0), 4);
    assert_int_equal(mmio_read(region(BLOCK, ISR), 1), 0);
}
