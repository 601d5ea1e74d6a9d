/* A guest cannot tell that ring 0 collects a port: the sink's sum shows each word, in order. */
#include "abi/lab.h"
#include "abi/vmm.h"
#include "lib/x86.h"
#include "tests/guests/support/check.h"

#define COLLECTED_PORT (LAB_PORT_SINK + SINK_COLLECTED)

const char guest_name[] = "collected";

static uint32_t sum;

static uint32_t expect(uint32_t word)
{
    sum = sum * SINK_SUM_FACTOR + word;
    return word;
}

static void send(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        outl(COLLECTED_PORT, expect(0xc0de0000 + i));
}

static void check_sum(const char *name)
{
    check(name, inl(LAB_PORT_SINK + SINK_SUM), sum);
}

static void batches(void)
{
    static const uint32_t counts[] = {1, VMM_COLLECT_CAPACITY - 1, VMM_COLLECT_CAPACITY,
                                      VMM_COLLECT_CAPACITY + 1};

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        check_group("%u words", counts[i]);
        send(counts[i]);
        check_sum("sum");
        check_sum("sum, read again");
    }
}

static void other_exits(void)
{
    const uint32_t in_memory = 0x12345678;
    const uint32_t *source = &in_memory;

    check_group("a partial batch");
    send(3);
    outl(LAB_PORT_SINK + SINK_WORD, expect(7));
    send(2);
    check_sum("around a word that exits");

    send(3);
    outw(COLLECTED_PORT, (uint16_t)expect(0xabcd));
    send(2);
    outb(COLLECTED_PORT, (uint8_t)expect(0xef));
    check_sum("before narrower writes");

    send(3);
    expect(in_memory);
    __asm__ volatile("outsl" : "+S"(source) : "d"(COLLECTED_PORT), "m"(in_memory));
    check_sum("before OUTS");

    send(3);
    cpuid(0, 0);
    send(2);
    check("a read of the port", inl(COLLECTED_PORT), UINT32_MAX);
    check_sum("around CPUID, and before a read");
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    batches();
    other_exits();
    return check_report();
}
