/* A malformed queue fails its own device, changes nothing else, and is forgotten at a reset. */
#include "tests/unit/fake_virtio_driver.h"

static uint8_t ram_before[RAM_SIZE];

static void assert_failed_alone(uint32_t slot, const char *reason)
{
    uint32_t other = slot == NET ? BLOCK : NET;

    assert_contains(fake.log, slot == NET ? "virtio-net has failed" : "virtio-blk has failed");
    assert_contains(fake.log, reason);
    assert_int_equal(status_of(slot), READY | NEEDS_RESET);
    assert_true(mmio_read(region(slot, ISR), 1) & 2);
    assert_int_equal(status_of(other), READY);
    assert_memory_equal(ram, ram_before, MIB);
    assert_int_equal(disk[0], 1);
    assert_int_equal(block_request(4, 0, 0), slot == BLOCK ? 0xff : 0);

    fake.log[0] = '\0';
    start_device(slot);
    assert_int_equal(block_request(4, 0, 0), 0);
}

static void start_both(void)
{
    memset(ram, 0x01, MIB);
    memcpy(ram_before, ram, RAM_SIZE);
    start_device(NET);
    start_device(BLOCK);
}

#define assert_fails_both(reason, ...)                                                             \
    do {                                                                                           \
        start_both();                                                                              \
        offer(BLOCK, 0, __VA_ARGS__);                                                              \
        assert_failed_alone(BLOCK, reason);                                                        \
        offer(NET, 1, __VA_ARGS__);                                                                \
        assert_failed_alone(NET, reason);                                                          \
    } while (0)

PC_TEST(a_loop)
{
    assert_fails_both("loops", {0, 16, NEXT, 0});
    assert_fails_both("loops", {0, 16, NEXT, 1}, {16, 1, NEXT | WRITE, 2},
                      {32, 0, NEXT | WRITE, 1});
}

PC_TEST(an_address_outside_the_guest)
{
    assert_fails_both("outside the guest's RAM", {0, 16, NEXT, 1}, {RAM_SIZE + 1, 1, WRITE, 0});
    assert_fails_both("outside the guest's RAM", {UINT64_MAX - 7, 16, 0, 0});
    assert_fails_both("outside the guest's RAM", {0xfee00000, 16, 0, 0});
}

PC_TEST(an_absurd_length)
{
    assert_fails_both("length", {0, 16, NEXT, 1}, {16, UINT32_MAX, WRITE, 0});
    assert_fails_both("length", {RAM_SIZE - 15, 16, 0, 0});
    offer(NET, 1, {0, MIB, 0, 0});
    assert_failed_alone(NET, "length");
    offer(NET, 1, {0, 11, 0, 0});
    assert_failed_alone(NET, "length");
    offer(BLOCK, 0, {0, 15, NEXT, 1}, {16, 1, WRITE, 0});
    assert_failed_alone(BLOCK, "lacks its header");
    offer(BLOCK, 0, {0, 16, 0, 0});
    assert_failed_alone(BLOCK, "or its status");
}

PC_TEST(a_chain_against_the_rules)
{
    assert_fails_both("outside the queue", {0, 16, NEXT, QUEUE_SIZE});
    assert_fails_both("indirect", {0, 16, 4, 0});
    assert_fails_both("follows", {16, 1, NEXT | WRITE, 1}, {0, 16, 0, 0});
}

PC_TEST(a_ring_against_the_rules)
{
    start_both();
    poke(AVAILABLE(BLOCK, 0) + 2, QUEUE_SIZE + 1, 2);
    notify(BLOCK, 0);
    assert_failed_alone(BLOCK, "more chains");
    poke(AVAILABLE(NET, 1) + 4, 0xffff, 2);
    offer(NET, 1, {0, 16, 0, 0});
    assert_failed_alone(NET, "outside the queue");
}

PC_TEST(a_queue_that_cannot_be_enabled)
{
    static const uint64_t settings[][3] = {
        {0x18, 2, 0},
        {0x18, 2, 6},
        {0x18, 2, 512},
        {0x20, 4, 8},
        {0x20, 4, RAM_SIZE - 16},
        {0x2c, 4, 1},
        {0x30, 8, UINT64_MAX - 3},
        {0x30, 4, RAM_SIZE - 64},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        negotiate(BLOCK, BIT(32));
        place_queue(BLOCK, 0);
        set_common(BLOCK, settings[i][0], (uint8_t)settings[i][1], settings[i][2]);
        set_common(BLOCK, 0x1c, 2, 1);
        set_common(BLOCK, 0x14, 1, READY);
        assert_int_equal(status_of(BLOCK), READY | NEEDS_RESET);
        assert_int_equal(block_request(4, 0, 0), 0xff);
    }
}

static uint64_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

/* Mostly plausible numbers, so that chains get far. The sanitiser watches RAM's and the disk's
 * ends. */
PC_TEST(random_chains_and_registers_stay_inside_the_guest)
{
    unsigned served = 0;
    unsigned failed = 0;

    for (unsigned round = 0; round < 20000; round++) {
        uint32_t slot = round % 2 ? NET : BLOCK;
        uint32_t queue = slot == NET;
        struct descriptor chain[QUEUE_SIZE];

        start_device(slot);
        poke(RAM_SIZE - 1024, next_random() % 2, 8);
        poke(RAM_SIZE - 1016, next_random() % 12, 8);
        for (size_t i = 0; i < QUEUE_SIZE; i++) {
            static const uint32_t lengths[] = {0, 1, 16, 16, 512, 513, 528, 1024, 1025};
            chain[i] = (struct descriptor){RAM_SIZE - 1024, lengths[next_random() % 9],
                                           next_random() % 4, (uint16_t)(next_random() % 9)};
        }
        uint64_t address = pci_read(slot, 0x10, 4) + next_random() % 0x500;
        uint8_t size = (uint8_t)BIT(next_random() % 4);
        mmio_write(address, size, mmio_read(address, size) ^ next_random());
        offer_chain(slot, queue, chain, sizeof(chain));
        served += used_count(slot, queue) != 0;
        failed += (status_of(slot) & NEEDS_RESET) != 0;
    }
    assert_true(served > 1000 && failed > 1000);
}
