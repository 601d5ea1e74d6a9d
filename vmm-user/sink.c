#include "vmm-user/sink.h"

#include "abi/lab.h"
#include "vmm-user/calls.h"
#include "vmm-user/guest_memory.h"

#define POLLER_STACK_SIZE (8 * KIB)

static uint32_t sum;
static uint32_t ring_address;
static uint32_t ring_tail;
static _Atomic uint32_t *polled; /* the ring and its counts, once a thread polls it */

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

/* No guest runs on this thread's CPU, so it never owes a flush. */
static noreturn void poll_ring(void)
{
    for (;;) {
        uint32_t head = polled[SINK_POLLED_HEAD];

        if (head != ring_tail) {
            drain_ring(head);
            polled[SINK_POLLED_TAIL] = head;
        }
        spin_pause();
    }
}

static void start_polling(uint32_t cpu)
{
    static _Alignas(16) uint8_t stack[POLLER_STACK_SIZE];

    if (polled != NULL || ring_address % sizeof(uint32_t) != 0)
        vmm_stop(VMM_STOP_FAULT, 0, "the sink polls one ring, whose words must be aligned");
    polled = guest_memory_at(ring_address, SINK_POLLED_WORDS * sizeof(uint32_t), VMM_ACCESS_WRITE);
    if (vmm_call(VMM_CALL_THREAD, cpu, (uint64_t)poll_ring, (uint64_t)(&stack + 1)) != VMM_OK)
        vmm_stop(VMM_STOP_FAULT, 0,
                 "the sink cannot poll from CPU %u: that takes the option control, and a CPU that "
                 "is online",
                 cpu);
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
    else if (offset == SINK_POLL)
        start_polling(value);
}

const struct device sink_device = {
    .first_port = LAB_PORT_SINK,
    .port_count = SINK_PORTS,
    .width = sizeof(uint32_t),
    .read = sink_read,
    .write = sink_write,
};
