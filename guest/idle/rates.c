/*
 * The last scenario of the airlock.cfg beside this file. Its module is the log, and the words of
 * its command line name the packet loops that have run.
 */
#include "abi/lab.h"
#include "guest/runtime/runtime.h"
#include "lib/measure/cpu_name.h"
#include "lib/string.h"

#define HEAD LAB_LOG_TEXT LAB_LOG_VMM LAB_LOG_PACKETS

static int length_until(const char *text, char end)
{
    int length = 0;

    while (text[length] != end && text[length] != '\0')
        length++;
    return length;
}

int guest_main(const char *cmdline)
{
    const struct multiboot_module *log = (const void *)(uint64_t)multiboot_info->modules;
    const char *name = cmdline;

    if (multiboot_info->module_count == 0) {
        print("rates: it needs the log, as initrd=@log\n");
        return GUEST_STATUS_BAD_OPTION;
    }
    struct cpu_name cpu = cpu_name_read();
    print("\nPackets forwarded in ring 3 while CPU 1 idles\nCPU: %s\n%s\n", cpu.text,
          cpu.emulated
              ? "This CPU is emulated, so the rates mean nothing."
              : "Measured. They show IBRS's cost only on bare metal with SMT and no eIBRS.");
    for (uint64_t at = log->start; at + strlen(HEAD) < log->end; at++) {
        if (memcmp((const char *)at, HEAD, strlen(HEAD)) != 0)
            continue;
        const char *rate = (const char *)at + strlen(HEAD);
        name += length_until(name, ' ');
        name += *name == ' ';
        print("  %.*s: %.*s\n", length_until(name, ' '), name, length_until(rate, '\n'), rate);
    }
    return 0;
}
