/*
 * A guest need not end at the exit port. This one ends in the way that end= names, and whoever runs
 * it checks how that is reported. If it outlives its ending, it says so and exits with 1.
 */
#include "guest/runtime/runtime.h"

/* The runtime maps this address, but with less than 1 GiB there is no RAM behind it. */
#define OUTSIDE_RAM (GIB - PAGE_SIZE)

int guest_main(const char *cmdline)
{
    volatile uint8_t *outside = (volatile uint8_t *)OUTSIDE_RAM;

    if (option_is(cmdline, "end", "triple-fault")) {
        __asm__ volatile("ud2"); /* the runtime has no IDT */
    } else if (option_is(cmdline, "end", "outside-read")) {
        (void)*outside;
    } else if (option_is(cmdline, "end", "outside-write")) {
        *outside = 0;
    } else if (option_is(cmdline, "end", "outside-fetch")) {
        ((void (*)(void))OUTSIDE_RAM)();
    } else if (option_is(cmdline, "end", "outside-idt")) {
        const struct {
            uint16_t limit;
            uint64_t base;
        } PACKED table = {PAGE_SIZE - 1, OUTSIDE_RAM};
        __asm__ volatile("lidt %0; ud2" : : "m"(table));
    } else if (option_is(cmdline, "end", "halt")) {
        __asm__ volatile("cli; hlt");
    } else if (option_is(cmdline, "end", "spin")) {
        for (;;)
            continue;
    } else {
        print("say end=triple-fault|outside-{read,write,fetch,idt}|halt|spin\n");
        return GUEST_STATUS_BAD_OPTION;
    }
    print("FAIL ending: got past it, wanted to be stopped\n");
    return 1;
}
