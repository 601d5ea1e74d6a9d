/* The benchmark guest on arm64: three workloads, each between two marks for a trace to count. */
#include "guest/runtime/runtime.h"
#include "guest/send_to_sink.h"

#define WORDS (2 * BATCH_WORDS)

/* The sum that the sink makes of the words, but with no word sent. */
static void compute(void)
{
    uint32_t sum = 0;

    for (uint32_t step = 0; step < WORDS; step++) {
        sum = sum * SINK_SUM_FACTOR + step;
        __asm__ volatile("" : "+r"(sum));
    }
}

int guest_main(const char *cmdline)
{
    options_require_known(cmdline, (const char *[]){NULL});
    outl(LAB_PORT_SINK + SINK_RING, (uint32_t)(uint64_t)ring);
    word_count = WORDS;

    LAB_MARK(LAB_MARK_LAP + LAB_LAP_WORDS);
    send_by_port(SINK_WORD);
    LAB_MARK(LAB_MARK_LAP + LAB_LAP_END);

    LAB_MARK(LAB_MARK_LAP + LAB_LAP_RING);
    for (uint32_t first = 0; first < WORDS; first += BATCH_WORDS) {
        put_batch(first);
        outl(LAB_PORT_SINK + SINK_RING_HEAD, ring_head);
    }
    LAB_MARK(LAB_MARK_LAP + LAB_LAP_END);

    LAB_MARK(LAB_MARK_LAP + LAB_LAP_COMPUTE);
    compute();
    LAB_MARK(LAB_MARK_LAP + LAB_LAP_END);

    return check_arrival(2);
}
