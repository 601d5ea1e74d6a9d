/*
 * One boot may run several scenarios, and none may see what an earlier one left. This case checks
 * that its memory is as new and then soils it, so it proves the point when it is run twice.
 */
#include "lib/string.h"
#include "tests/vmms/probe.h"

#define DATA_PATTERN UINT64_C(0x0123456789abcdef)
#define DIRT         0xd1

static volatile uint64_t in_data = DATA_PATTERN;
static uint64_t in_bss[2 * PAGE_SIZE / sizeof(uint64_t)];

/* `size` is a multiple of 8. One instruction is far quicker than a loop under an emulator. */
static bool is_zero(const void *memory, uint64_t size)
{
    uint64_t count = size / sizeof(uint64_t);
    bool equal;

    __asm__ volatile("repe scasq"
                     : "+D"(memory), "+c"(count), "=@ccz"(equal)
                     : "a"(UINT64_C(0))
                     : "memory");
    return equal;
}

static void require(bool holds, const char *otherwise)
{
    if (!holds)
        stop(VMM_STOP_EXITED, PROBE_FAILED, otherwise);
}

noreturn void check_fresh(void)
{
    uint8_t *ram = (uint8_t *)start->ram;

    require(is_zero(record, sizeof(*record)), "probe: the record is not zeroed");
    require(in_data == DATA_PATTERN, "probe: its data is not as in the file");
    require(is_zero(in_bss, sizeof(in_bss)), "probe: its bss is not zeroed");
    require(is_zero(ram, start->ram_size), "probe: guest RAM is not zeroed");

    guest_start();

    in_data = ~DATA_PATTERN;
    memset(in_bss, DIRT, sizeof(in_bss));
    memset(record, DIRT, sizeof(*record));
    for (uint64_t page = 0; page < start->ram_size; page += PAGE_SIZE) {
        ram[page] = DIRT;
        ram[page + PAGE_SIZE - 1] = DIRT;
    }
    stop(VMM_STOP_EXITED, PROBE_PASSED, "probe: everything was fresh");
}
