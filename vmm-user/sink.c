#include "vmm-user/sink.h"

#include "abi/lab.h"
#include "vmm-user/guest_memory.h"

static uint32_t sum;
static uint32_t ring_address;
static uint32_t ring_tail;

/* The order of the words matters to the sum, so a path that mixed them up would show. */
static void take(uint32_t word)
{
    sum = sum * SINK_SUM_FACTOR + word;
}

/* Head and tail count words without end; the ring holds the last SINK_RING_WORDS of them. */
static void drain_ring(uint32_t head)
{
    const uint8_t *ring =
        guest_memory_at(ring_address, SINK_RING_WORDS * sizeof(uint32_t), VMM_ACCESS_READ);

    if (head - ring_tail > SINK_RING_WORDS)
        ring_tail = head - SINK_RING_WORDS;
    for (uint32_t at = ring_tail; at != head; at++) {
        uint32_t word;
        __builtin_memcpy(&word, ring + at % SINK_RING_WORDS * sizeof(word), sizeof(word));
        take(word);
    }
    ring_tail = head;
}

static uint32_t sink_read(uint16_t offset)
{
    return offset == SINK_SUM ? sum : UINT32_MAX;
}

static void sink_write(uint16_t offset, uint32_t value)
{
    if (offset == SINK_WORD || offset == SINK_COLLECTED)
        take(value);
    else if (offset == SINK_RING_HEAD)
        drain_ring(value);
    else if (offset == SINK_RING)
        ring_address = value;
}

const struct device sink_device = {
    .first_port = LAB_PORT_SINK,
    .port_count = SINK_PORTS,
    .width = sizeof(uint32_t),
    .read = sink_read,
    .write = sink_write,
};
