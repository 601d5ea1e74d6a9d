/* The last guest on the USB stick: judges the boot's log, its module, and prints the table. */
#include "guest/runtime/runtime.h"
#include "lib/formats/text.h"
#include "lib/measure/cpu_name.h"
#include "lib/measure/table.h"
#include "lib/x86.h"

#define STATUS_NO_RUNS 1

/* The statistics need floating point. This file is built without it, so it can turn it on. */
static void enable_sse(void)
{
    WRITE_REGISTER(cr0, (READ_REGISTER(cr0) & ~(CR0_EM | CR0_TS)) | CR0_MP);
    WRITE_REGISTER(cr4, READ_REGISTER(cr4) | CR4_OSFXSR | CR4_OSXMMEXCPT);
}

/* A terminal on a real serial line needs the carriage returns. */
static void print_lines(const char *text)
{
    for (; *text != '\0'; text++) {
        if (*text == '\n')
            serial_put('\r');
        serial_put((uint8_t)*text);
    }
}

/* The log's first line has it, which has left the screen by now. A guest cannot read the MSR. */
static void print_microcode(struct text log)
{
    struct text word = text_next_word(&log);

    while (text_length(word) != 0 && !text_is(word, "microcode"))
        word = text_next_word(&log);
    word = text_next_word(&log);
    word = text_split(&word, ';');
    print("Microcode: %.*s", (int)text_length(word), word.start);
}

int guest_main(const char *cmdline)
{
    static struct runs runs;
    static struct findings findings;
    static char table[TABLE_SIZE];

    (void)cmdline;
    if (!(multiboot_info->flags & MULTIBOOT_HAS_MODULES) || multiboot_info->module_count == 0) {
        print("report: there is no log to judge; give this scenario initrd=@log\n");
        return GUEST_STATUS_BAD_OPTION;
    }
    const struct multiboot_module *log = (const void *)(uint64_t)multiboot_info->modules;
    struct cpu_name cpu = cpu_name_read();

    enable_sse();
    runs_parse(&runs, (const char *)(uint64_t)log->start, log->end - log->start);
    judge(&findings, &runs, !cpu.emulated);
    table_format(table, &findings, "in this boot");
    print_lines("\nCan a guest steer an indirect branch in its ring-3 VMM?\nCPU: ");
    print_lines(cpu.text);
    print_lines("\n");
    print_microcode(
        (struct text){(const char *)(uint64_t)log->start, (const char *)(uint64_t)log->end});
    print_lines("\n\n");
    print_lines(table);
    print_lines("\nFinished. Nothing was written to any disk; you can switch the machine off.\n\n");
    return findings.run_count > 0 ? 0 : STATUS_NO_RUNS;
}
