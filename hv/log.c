#include "hv/log.h"

#include "abi/lab.h"
#include "hv/cpu.h"
#include "lib/format.h"

static _Alignas(PAGE_SIZE) uint8_t kept[64 * KIB];
static size_t kept_size;
static atomic_flag writing = ATOMIC_FLAG_INIT;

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

static void write_line(const char *prefix, const char *pattern, va_list arguments)
{
    char line[LOG_LINE_SIZE];
    size_t length = format(line, sizeof(line), "%s", prefix);

    vformat(line + length, sizeof(line) - length, pattern, arguments);
    lock(&writing);
    for (const char *p = line; *p != '\0'; p++)
        put((uint8_t)*p < ' ' ? '?' : (uint8_t)*p);
    put('\n');
    unlock(&writing);
}

void log_line(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    write_line(LAB_LOG_TEXT, pattern, arguments);
    va_end(arguments);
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
    write_line("", pattern, arguments);
    va_end(arguments);
}

void fatal(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    unlock(&writing); /* this CPU may have faulted while it held the lock */
    write_line(LAB_LOG_FATAL, pattern, arguments);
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
    lock(&writing);
    console->line[console->size++] = byte;
    if (!console->shared || byte == '\n' || console->size == CONSOLE_LINE_SIZE)
        send(console);
    unlock(&writing);
}

void console_flush(struct console *console)
{
    lock(&writing);
    send(console);
    unlock(&writing);
}
