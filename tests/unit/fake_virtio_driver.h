/* A virtio driver, written from Virtio 1.1. It finds all that it needs on the PCI bus. */
#ifndef TESTS_UNIT_FAKE_VIRTIO_DRIVER_H
#define TESTS_UNIT_FAKE_VIRTIO_DRIVER_H

#include "tests/unit/fake_pc.h"

enum {
    NET = 1, /* slots */
    BLOCK = 2,
    COMMON = 1, /* capabilities */
    NOTIFY = 2,
    ISR = 3,
    CONFIG = 4,
    NEXT = 1, /* a descriptor's flags */
    WRITE = 2,
    QUEUE_SIZE = 8,
    READY = 0x0f,
    NEEDS_RESET = 0x40,
    BUFFER = 0x200000,
};

/* Each queue has a page. */
#define DESCRIPTORS(slot, queue) (MIB + (2U * (slot) + (queue)) * PAGE_SIZE)
#define AVAILABLE(slot, queue)   (DESCRIPTORS(slot, queue) + 0x400)
#define USED(slot, queue)        (DESCRIPTORS(slot, queue) + 0x800)

#define used_count(slot, queue)     peek(USED(slot, queue) + 2, 2)
#define used_length(slot, queue, n) peek(USED(slot, queue) + 8 + UINT64_C(8) * (n), 4)

static inline uint32_t capability(uint32_t slot, uint32_t type)
{
    uint32_t at = pci_read(slot, 0x34, 1);

    for (; pci_read(slot, at + 3, 1) != type; at = pci_read(slot, at + 1, 1))
        assert_int_equal(pci_read(slot, at, 1), 0x09);
    return at;
}

static inline uint64_t region(uint32_t slot, uint32_t type)
{
    return pci_read(slot, 0x10, 4) + (uint64_t)pci_read(slot, capability(slot, type) + 8, 4);
}

#define common(slot, offset, size) mmio_read(region(slot, COMMON) + (offset), size)
#define set_common(slot, offset, size, value)                                                      \
    mmio_write(region(slot, COMMON) + (offset), size, value)
#define status_of(slot) common(slot, 0x14, 1)

static inline void negotiate(uint32_t slot, uint64_t features)
{
    set_common(slot, 0x14, 1, 0);
    set_common(slot, 0x14, 1, 0x03);
    for (uint32_t half = 0; half < 2; half++) {
        set_common(slot, 0x08, 4, half);
        set_common(slot, 0x0c, 4, features >> (32 * half));
    }
    set_common(slot, 0x14, 1, 0x0b);
}

static inline void place_queue(uint32_t slot, uint32_t queue)
{
    memset(ram + DESCRIPTORS(slot, queue), 0, PAGE_SIZE);
    set_common(slot, 0x16, 2, queue);
    set_common(slot, 0x18, 2, QUEUE_SIZE);
    set_common(slot, 0x20, 4, DESCRIPTORS(slot, queue));
    set_common(slot, 0x28, 4, AVAILABLE(slot, queue));
    set_common(slot, 0x30, 8, USED(slot, queue));
}

static inline void start_device(uint32_t slot)
{
    negotiate(slot, BIT(32));
    for (uint32_t queue = 0; queue < common(slot, 0x12, 2); queue++) {
        place_queue(slot, queue);
        set_common(slot, 0x1c, 2, 1);
    }
    set_common(slot, 0x14, 1, READY);
    assert_int_equal(status_of(slot), READY);
}

struct descriptor {
    uint64_t address;
    uint32_t length;
    uint16_t flags, next;
};

static inline void notify(uint32_t slot, uint32_t queue)
{
    mmio_write(region(slot, NOTIFY), 2, queue);
}

/* The chain starts at descriptor 0. */
static inline void offer_chain(uint32_t slot, uint32_t queue, const struct descriptor *chain,
                               size_t size)
{
    uint64_t index = peek(AVAILABLE(slot, queue) + 2, 2);

    memcpy(ram + DESCRIPTORS(slot, queue), chain, size);
    poke(AVAILABLE(slot, queue) + 2, index + 1, 2);
    notify(slot, queue);
}

#define offer(slot, queue, ...)                                                                    \
    offer_chain(slot, queue, (struct descriptor[]){__VA_ARGS__},                                   \
                sizeof((struct descriptor[]){__VA_ARGS__}))

/* A block request, with its data at BUFFER. Returns its status, or 0xff if it got none. */
static inline uint64_t block_request(uint32_t type, uint64_t sector, uint32_t size)
{
    const uint64_t header = BUFFER - 32;
    const uint64_t status = BUFFER - 16;

    poke(header, type, 8);
    poke(header + 8, sector, 8);
    poke(status, 0xff, 1);
    offer(BLOCK, 0, {header, 16, NEXT, 1}, {BUFFER, size, type == 1 ? NEXT : NEXT | WRITE, 2},
          {status, 1, WRITE, 0});
    return peek(status, 1);
}

#endif
