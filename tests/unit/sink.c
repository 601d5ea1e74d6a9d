/* The sink device, whose sum shows which words arrived and in what order. */
#include "vmm-user/sink.h"
#include "abi/lab.h"
#include "tests/unit/fake_hypervisor.h"

#define RING      0x10000
#define RING_SIZE (SINK_RING_WORDS * sizeof(uint32_t))

/* The device has no reset, so each test goes on from where the last one left it. */
static uint32_t head;
static uint32_t sum;

static void expect(uint32_t word)
{
    sum = sum * SINK_SUM_FACTOR + word;
}

static void assert_sum(void)
{
    assert_int_equal(sink_device.read(SINK_SUM), sum);
}

static void start(uint32_t ring)
{
    fake_reset();
    sum = sink_device.read(SINK_SUM);
    sink_device.write(SINK_RING, ring);
}

static void send_batch(uint32_t ring, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++, head++) {
        uint32_t word = head * 0x9e3779b9U + 1;
        poke(ring + head % SINK_RING_WORDS * sizeof(word), word, sizeof(word));
        expect(word);
    }
    sink_device.write(SINK_RING_HEAD, head);
    assert_sum();
}

/* Too far ahead: the sink can take no more than the ring holds, oldest first. */
static void jump_to(uint32_t new_head)
{
    head = new_head - SINK_RING_WORDS;
    send_batch(RING, SINK_RING_WORDS);
}

TEST(words_from_both_ports_make_one_sum_in_order)
{
    start(RING);
    sink_device.write(SINK_WORD, 5);
    sink_device.write(SINK_COLLECTED, UINT32_MAX);
    sink_device.write(SINK_WORD, 7);
    assert_int_equal(sink_device.read(SINK_SUM), sum * 27 + 5 * 9 - 3 + 7);
}

TEST(the_sum_cannot_be_written_and_nothing_else_read)
{
    start(RING);
    sink_device.write(SINK_SUM, 1);
    assert_sum();
    for (uint16_t offset = 0; offset < SINK_SUM; offset += sizeof(uint32_t))
        assert_int_equal(sink_device.read(offset), UINT32_MAX);
}

TEST(batches_wrap_around_the_ring_and_may_fill_it_or_be_empty)
{
    start(RING);
    send_batch(RING, SINK_RING_WORDS - 3);
    send_batch(RING, 7);
    send_batch(RING, 0);
    send_batch(RING, SINK_RING_WORDS);
}

TEST(an_absurd_head_yields_one_ring_of_words)
{
    start(RING);
    jump_to(head + SINK_RING_WORDS + 1);
    jump_to(head + 0x80000005);
    jump_to(head - 1);
    send_batch(RING, 2);
}

TEST(the_head_wraps_around_32_bits)
{
    start(RING);
    jump_to(UINT32_MAX - 2);
    send_batch(RING, 8);
}

TEST(a_ring_may_be_unaligned_or_end_with_ram)
{
    start(RING + 1);
    send_batch(RING + 1, SINK_RING_WORDS);
    start(RAM_SIZE - RING_SIZE);
    send_batch(RAM_SIZE - RING_SIZE, SINK_RING_WORDS);
}

TEST(a_ring_that_reaches_outside_ram_stops_the_guest)
{
    start(RAM_SIZE - RING_SIZE + 1);
    assert_stops(sink_device.write(SINK_RING_HEAD, head + 1), VMM_STOP_FAULT,
                 "read from address 0x400000, outside");
    start(UINT32_MAX);
    assert_stops(sink_device.write(SINK_RING_HEAD, head + 1), VMM_STOP_FAULT,
                 "read from address 0xffffffff, outside");
    assert_sum();
}
