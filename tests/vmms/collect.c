/* VMM_CALL_COLLECT as a VMM sees it: what is held back, what is not, and what a bad count does. */
#include "lib/string.h"
#include "tests/vmms/probe.h"

#define PORT       0xfffe
#define FIRST_WORD 0xc0de0000
#define FEW        3
#define CANARY     0xa5

extern const uint8_t collect_code[];
extern const uint32_t collect_code_size;

static void require(bool holds, const char *otherwise)
{
    if (!holds)
        stop(VMM_STOP_EXITED, PROBE_FAILED, otherwise);
}

static void prepare_guest(uint16_t port, uint32_t words)
{
    record->gpr[X86_RAX] = FIRST_WORD;
    record->gpr[X86_RCX] = words;
    record->gpr[X86_RDX] = port;
    guest_load(collect_code, collect_code_size);
}

static void run(void)
{
    require(call(VMM_CALL_RUN, 0, 0) == VMM_OK, "probe: the guest did not run");
}

static void collect(uint32_t port)
{
    require(call(VMM_CALL_COLLECT, port, 0) == VMM_OK, "probe: a valid port was refused");
}

static bool next_exit_is(uint16_t port, enum vmm_access access, uint8_t size)
{
    run();
    return record->exit.kind == VMM_EXIT_PORT && record->exit.port == port &&
           record->exit.access == access && record->exit.size == size;
}

/* Empties the batch, as a VMM must. */
static bool batch_is(uint32_t first, uint32_t count)
{
    bool right = record->collected.count == count;

    for (uint32_t i = 0; right && i < count; i++)
        right = record->collected.values[i] == first + i;
    record->collected.count = 0;
    return right;
}

static void check_off(uint16_t port, const char *otherwise)
{
    prepare_guest(port, 1);
    require(next_exit_is(port, VMM_ACCESS_WRITE, 4) && batch_is(0, 0), otherwise);
}

static void check_batches(void)
{
    prepare_guest(PORT, VMM_COLLECT_CAPACITY + FEW);
    run();
    require(record->exit.kind == VMM_EXIT_COLLECTED && batch_is(FIRST_WORD, VMM_COLLECT_CAPACITY),
            "probe: a full batch did not arrive whole");
    require(next_exit_is(PORT, VMM_ACCESS_READ, 4), "probe: a read caused no exit");
    require(batch_is(FIRST_WORD + VMM_COLLECT_CAPACITY, FEW),
            "probe: a partial batch did not come with the next exit");
    require(next_exit_is(PORT, VMM_ACCESS_WRITE, 2) && next_exit_is(PORT, VMM_ACCESS_WRITE, 1),
            "probe: a narrower write caused no exit");
    require(next_exit_is(PORT + 1, VMM_ACCESS_WRITE, 4), "probe: another port caused no exit");
    require(batch_is(0, 0), "probe: a write was both collected and reported");
}

static bool is_untouched(const void *from, const void *to)
{
    const uint8_t *at = from;

    while (at != to && *at == CANARY)
        at++;
    return at == to;
}

static void check_wild_count(uint32_t count)
{
    struct vmm_collected *collected = &record->collected;
    uint8_t *page_end = (uint8_t *)record + PAGE_SIZE;

    prepare_guest(PORT, 1);
    memset(record->text, CANARY, (size_t)(page_end - (uint8_t *)record->text));
    collected->count = count;
    run();
    require(collected->count - 1 < VMM_COLLECT_CAPACITY &&
                collected->values[collected->count - 1] == FIRST_WORD,
            "probe: after a wild count, the word is not in the batch");
    require(is_untouched(record->text, collected) && is_untouched(collected + 1, page_end),
            "probe: a wild count made ring 0 write outside the batch");
    collected->count = 0;
}

noreturn void check_collecting(void)
{
    static const uint32_t wild_counts[] = {
        VMM_COLLECT_CAPACITY, VMM_COLLECT_CAPACITY + 1, PAGE_SIZE, INT32_MAX, UINT32_MAX,
    };

    check_off(0, "probe: a port was collected unasked");
    collect(PORT);
    check_batches();
    for (size_t i = 0; i < COUNT_OF(wild_counts); i++)
        check_wild_count(wild_counts[i]);
    check_batches();

    collect(PORT + 1);
    check_off(PORT, "probe: two ports were collected at once");
    collect(VMM_COLLECT_NONE);
    check_off(PORT + 1, "probe: collecting did not end");
    check_off(0, "probe: VMM_COLLECT_NONE was taken for port 0");
    stop(VMM_STOP_EXITED, PROBE_PASSED, "probe: collecting worked");
}
