#include "hv/log.h"

#include "abi/lab.h"
#include "hv/machine.h"
#include "lib/format.h"

static void write_line(const char *prefix, const char *pattern, va_list arguments)
{
    char line[LOG_LINE_SIZE];
    size_t length = format(line, sizeof(line), "%s", prefix);

    vformat(line + length, sizeof(line) - length, pattern, arguments);
    for (const char *p = line; *p != '\0'; p++)
        log_put((uint8_t)*p < ' ' ? '?' : (uint8_t)*p);
    log_put('\n');
}

void log_line(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    write_line(LAB_LOG_TEXT, pattern, arguments);
    va_end(arguments);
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
    write_line(LAB_LOG_FATAL, pattern, arguments);
    va_end(arguments);
    machine_halt();
}
