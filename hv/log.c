#include "hv/log.h"

#include "abi/lab.h"
#include "hv/lock.h"
#include "hv/machine.h"
#include "hv/pages.h"
#include "lib/format.h"

static _Alignas(PAGE_SIZE) uint8_t kept[64 * KIB];
static size_t kept_size;
static atomic_flag writing = ATOMIC_FLAG_INIT;

void output_lock(void)
{
    lock(&writing);
}

void output_unlock(void)
{
    unlock(&writing);
}

static void put(uint8_t byte)
{
    if (kept_size < sizeof(kept))
        kept[kept_size++] = byte;
    log_put(byte);
}

struct boot_file log_as_file(void)
{
    return (struct boot_file){.physical = to_physical(kept), .size = kept_size, .name = "log"};
}

static void write_line(const char *prefix, const char *pattern, va_list arguments)
{
    char line[LOG_LINE_SIZE];
    size_t length = format(line, sizeof(line), "%s", prefix);

    vformat(line + length, sizeof(line) - length, pattern, arguments);
    output_lock();
    for (const char *p = line; *p != '\0'; p++)
        put((uint8_t)*p < ' ' ? '?' : (uint8_t)*p);
    put('\n');
    output_unlock();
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
    output_unlock(); /* this CPU may have faulted while it held the lock */
    write_line(LAB_LOG_FATAL, pattern, arguments);
    va_end(arguments);
    machine_halt();
}
