#include "hv/log.h"

#include "hv/cpu.h"
#include "lib/format.h"

static _Alignas(PAGE_SIZE) uint8_t kept[64 * KIB];
static size_t kept_size;

/* A lock that knows its holder, since a CPU may fail while it writes. */
static const struct cpu *_Atomic writer;
static _Atomic bool failed; /* in the writer, which then never lets go */

void halt_if_another_failed(void)
{
    if (failed && writer != this_cpu()) {
        cpus_alarm_others(); /* the one that failed may have done so before it could */
        cpu_halt();
    }
}

static void output_lock(void)
{
    for (;;) {
        const struct cpu *nobody = NULL;
        if (atomic_compare_exchange_strong(&writer, &nobody, this_cpu()))
            return;
        halt_if_another_failed();
        spin_pause();
    }
}

static void output_unlock(void)
{
    writer = NULL;
}

static void put(uint8_t byte)
{
    if (kept_size < sizeof(kept))
        kept[kept_size++] = byte;
    log_put(byte);
}

const uint8_t *log_kept(uint64_t *size)
{
    *size = kept_size;
    return kept;
}

static void put_line(const char *prefix, const char *pattern, va_list arguments)
{
    char line[LOG_LINE_SIZE];
    size_t length = format(line, sizeof(line), "%s", prefix);

    vformat(line + length, sizeof(line) - length, pattern, arguments);
    for (const char *p = line; *p != '\0'; p++)
        put((uint8_t)*p < ' ' ? '?' : (uint8_t)*p);
    put('\n');
}

void log_lines(const char *text)
{
    for (const char *end = text; *end != '\0'; end++) {
        if (*end == '\n') {
            log_line("%.*s", (int)(end - text), text);
            text = end + 1;
        }
    }
}

void log_record(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    output_lock();
    put_line("", pattern, arguments);
    output_unlock();
    va_end(arguments);
}

/* The lock comes first, so that no CPU is stopped in mid-line, and only one failure is told. */
void fatal(const char *pattern, ...)
{
    va_list arguments;
    bool in_mid_line = writer == this_cpu();

    if (!in_mid_line)
        output_lock();
    if (atomic_exchange(&failed, true))
        cpu_halt(); /* telling of the first failure has caused another */
    cpus_alarm_others();
    if (in_mid_line)
        put('\n');
    va_start(arguments, pattern);
    put_line(LAB_LOG_FATAL, pattern, arguments);
    va_end(arguments);
    cpu_halt();
}

static void send(struct console *console)
{
    for (size_t i = 0; i < console->size; i++)
        console_put(console->line[i]);
    console->size = 0;
}

void console_write(struct console *console, uint8_t byte)
{
    output_lock();
    console->line[console->size++] = byte;
    if (!console->shared || byte == '\n' || console->size == CONSOLE_LINE_SIZE)
        send(console);
    output_unlock();
}

void console_flush(struct console *console)
{
    output_lock();
    send(console);
    output_unlock();
}
