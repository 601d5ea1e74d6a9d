/*
 * Makes one kind of exit, many times over, and prints nothing: a trace then holds little else.
 *
 * Options: exit=port|string|collected|cpuid count=N
 */
#include "abi/lab.h"
#include "guest/runtime/runtime.h"
#include "lib/x86.h"

#define DEFAULT_COUNT 10

static void port(void)
{
    outl(LAB_PORT_SINK + SINK_WORD, 0);
}

static void string(void)
{
    static const uint32_t word;
    const uint32_t *source = &word;

    __asm__ volatile("outsl" : "+S"(source) : "d"(LAB_PORT_SINK + SINK_WORD), "m"(word));
}

static void collected(void)
{
    outl(LAB_PORT_SINK + SINK_COLLECTED, 0);
}

static void ask_cpuid(void)
{
    cpuid(0, 0);
}

static const struct {
    const char *name;
    void (*make)(void);
} exits[] = {{"port", port}, {"string", string}, {"collected", collected}, {"cpuid", ask_cpuid}};

int guest_main(const char *cmdline)
{
    options_require_known(cmdline, (const char *[]){"exit", "count", NULL});
    for (size_t i = 0; i < COUNT_OF(exits); i++) {
        if (!option_is(cmdline, "exit", exits[i].name))
            continue;
        for (uint64_t left = option_number(cmdline, "count", DEFAULT_COUNT); left > 0; left--)
            exits[i].make();
        return 0;
    }
    print("drill: give exit=port, exit=string, exit=collected or exit=cpuid\n");
    return GUEST_STATUS_BAD_OPTION;
}
