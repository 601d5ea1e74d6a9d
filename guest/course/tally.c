/* Tries the device of the course's first exercise. It prints only what is wrong. */
#include "guest/runtime/runtime.h"
#include "lib/x86.h"

#define TALLY_TOTAL 0x7c0
#define TALLY_COUNT 0x7c4

static void expect(const char *when, uint32_t total, uint32_t count)
{
    uint32_t found_total = inl(TALLY_TOTAL);
    uint32_t found_count = inl(TALLY_COUNT);

    if (found_total == total && found_count == count)
        return;
    print("%s: TOTAL is 0x%x and COUNT 0x%x, but should be 0x%x and 0x%x\n", when, found_total,
          found_count, total, count);
    guest_exit(1);
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    expect("at the start", 0, 0);
    outl(TALLY_TOTAL, 0x10005);
    expect("after one write", 0x10005, 1);
    outl(TALLY_TOTAL, 0x20007);
    expect("after two writes", 0x3000c, 2);
    outl(TALLY_COUNT, 9);
    expect("after a write to COUNT", 0, 0);
    return 0;
}
