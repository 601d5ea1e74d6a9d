#include "lab/report/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PARAGRAPH_SIZE 2048

void print_wrapped(int indent, const char *text)
{
    int column = indent;

    while (*text != '\0') {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > SCREEN_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

void print_paragraph(const char *pattern, ...)
{
    char text[PARAGRAPH_SIZE];
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(text, sizeof(text), pattern, arguments);
    va_end(arguments);
    print_wrapped(0, text);
}

struct range_text range_text(struct range range)
{
    struct range_text result = {"-"};

    if (range.samples > 0 && range.min == range.max)
        snprintf(result.text, sizeof(result.text), "%lu", range.min);
    else if (range.samples > 0)
        snprintf(result.text, sizeof(result.text), "%lu-%lu", range.min, range.max);
    return result;
}
