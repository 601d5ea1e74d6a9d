#include "guest/runtime/runtime.h"
#include "lib/format.h"

#define PRINT_SIZE 4096

void print(const char *pattern, ...)
{
    char text[PRINT_SIZE];
    va_list arguments;

    va_start(arguments, pattern);
    size_t length = vformat(text, sizeof(text), pattern, arguments);
    va_end(arguments);

    for (size_t i = 0; i < length; i++)
        serial_put((uint8_t)text[i]);
}
