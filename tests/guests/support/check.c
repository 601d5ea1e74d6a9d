#include "tests/guests/support/check.h"

#include "lib/format.h"
#include "tests/guests/support/uart.h"

#define GROUP_SIZE 80
#define LINE_SIZE  200

static char group[GROUP_SIZE];
static unsigned checks;
static unsigned failures;

/* A test may have the UART in loopback or its divisor latch open, and either would eat the line. */
static PRINTF_LIKE(1) void say(const char *pattern, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    va_start(arguments, pattern);
    vformat(line, sizeof(line), pattern, arguments);
    va_end(arguments);

    uint8_t line_control = inb(UART_LINE_CONTROL);
    uint8_t modem_control = inb(UART_MODEM_CONTROL);
    outb(UART_LINE_CONTROL, LINE_8_BITS);
    outb(UART_MODEM_CONTROL, 0);
    print("%s\n", line);
    outb(UART_MODEM_CONTROL, modem_control);
    outb(UART_LINE_CONTROL, line_control);
}

void check_group(const char *pattern, ...)
{
    va_list arguments;

    va_start(arguments, pattern);
    vformat(group, sizeof(group), pattern, arguments);
    va_end(arguments);
}

static const char *separator(void)
{
    return group[0] == '\0' ? "" : ", ";
}

void check(const char *name, uint64_t got, uint64_t wanted)
{
    checks++;
    if (got == wanted)
        return;
    failures++;
    say("FAIL %s%s%s: got 0x%lx, wanted 0x%lx", group, separator(), name, got, wanted);
}

void skip(const char *name, const char *reason)
{
    say("SKIP %s: %s", name, reason);
}

bool skipped_for_lost_xcr0(const char *cmdline, const char *name)
{
    bool lost = option_is(cmdline, "xcr0", "lost");

    if (lost)
        skip(name, "QEMU's emulated CPU does not intercept XSETBV, so KVM undoes it at each exit");
    return lost;
}

uint8_t check_report(void)
{
    say("%s: %u checks, %u failed", guest_name, checks, failures);
    return checks == 0 || failures != 0;
}
