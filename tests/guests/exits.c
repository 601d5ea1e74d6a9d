/*
 * Exits that stay in ring 0 need no flush, and each trip to the VMM needs one. This guest makes
 * known numbers of both, silently, so that a trace can be counted.
 *
 *   cpuid=N   first N CPUID instructions
 *   ports=M   then M port writes; the write to the exit port is one more
 */
#include "guest/runtime/runtime.h"
#include "tests/guests/support/uart.h"

int guest_main(const char *cmdline)
{
    uint64_t cpuids = option_number(cmdline, "cpuid", 0);
    uint64_t writes = option_number(cmdline, "ports", 0);

    for (uint64_t i = 0; i < cpuids; i++)
        cpuid(0, 0);
    for (uint64_t i = 0; i < writes; i++)
        outb(UART_SCRATCH, (uint8_t)i);
    return 0;
}
