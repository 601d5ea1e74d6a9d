#include "lib/format.h"

struct output {
    char *buffer;
    size_t size;
    size_t length;
};

static void put_char(struct output *out, char c)
{
    if (out->length + 1 < out->size)
        out->buffer[out->length++] = c;
}

static void put_text(struct output *out, const char *text, size_t limit)
{
    for (size_t i = 0; i < limit && text[i] != '\0'; i++)
        put_char(out, text[i]);
}

static void put_number(struct output *out, uint64_t value, unsigned base)
{
    uint64_t weight = 1;
    while (value / weight >= base)
        weight *= base;
    for (; weight != 0; weight /= base)
        put_char(out, "0123456789abcdef"[value / weight % base]);
}

size_t vformat(char *buffer, size_t size, const char *pattern, va_list arguments)
{
    struct output out = {.buffer = buffer, .size = size};

    for (const char *p = pattern; *p != '\0'; p++) {
        if (*p != '%') {
            put_char(&out, *p);
            continue;
        }
        p++;
        size_t limit = SIZE_MAX;
        if (p[0] == '.' && p[1] == '*') {
            limit = (size_t)va_arg(arguments, int);
            p += 2;
        }
        bool is_long = *p == 'l';
        if (is_long)
            p++;

        if (*p == 's') {
            put_text(&out, va_arg(arguments, const char *), limit);
        } else if (*p == 'c') {
            put_char(&out, (char)va_arg(arguments, int));
        } else if (*p == 'u' || *p == 'x') {
            uint64_t value = is_long ? va_arg(arguments, uint64_t) : va_arg(arguments, unsigned);
            put_number(&out, value, *p == 'x' ? 16 : 10);
        } else {
            put_char(&out, *p);
        }
    }
    buffer[out.length] = '\0';
    return out.length;
}

size_t format(char *buffer, size_t size, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t length = vformat(buffer, size, pattern, arguments);
    va_end(arguments);
    return length;
}
