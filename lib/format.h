/* snprintf for code without a C library: %s, %.*s, %c, %u, %x, %lu, %lx and %%. */
#ifndef LIB_FORMAT_H
#define LIB_FORMAT_H

#include "lib/base.h"

#include <stdarg.h>

/* Both cut the text to fit, end it with a NUL, and return the length that they stored. */
size_t format(char *buffer, size_t size, const char *pattern, ...) PRINTF_LIKE(3);
size_t vformat(char *buffer, size_t size, const char *pattern, va_list arguments);

#endif
