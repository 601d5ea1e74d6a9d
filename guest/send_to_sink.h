/* What the benchmark guests share. Inline, so that a benchmark counts no call of its own. */
#ifndef GUEST_SEND_TO_SINK_H
#define GUEST_SEND_TO_SINK_H

#include "guest/runtime/lab_io.h"
#include "guest/runtime/runtime.h"

#define BATCH_WORDS 256 /* as many as ring 0 collects, so that the two batching paths compare */

static _Alignas(64) uint32_t ring[SINK_POLLED_WORDS];
static uint32_t ring_head;
static uint32_t word_count;

static inline void send_by_port(uint16_t offset)
{
    for (uint32_t word = 0; word < word_count; word++)
        outl(LAB_PORT_SINK + offset, word);
}

static inline void put_batch(uint32_t first)
{
    uint32_t *slots = &ring[ring_head % SINK_RING_WORDS];

    for (uint32_t i = 0; i < BATCH_WORDS; i++)
        slots[i] = first + i;
    ring_head += BATCH_WORDS;
    __asm__ volatile("" : : : "memory"); /* the words are stored before the VMM is told */
}

/* Each path sends the words 0, 1, 2 and so on, `runs` times in all. */
static inline int check_arrival(size_t runs)
{
    uint32_t sum = 0;

    for (size_t run = 0; run < runs; run++) {
        for (uint32_t word = 0; word < word_count; word++)
            sum = sum * SINK_SUM_FACTOR + word;
    }
    if (inl(LAB_PORT_SINK + SINK_SUM) == sum)
        return 0;
    print("bench: the VMM did not receive the words that were sent\n");
    return 1;
}

#endif
