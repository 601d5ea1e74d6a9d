/* cmocka, with the headers that it expects to come first. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        if (text_ == NULL || strstr(text_, part) == NULL)                                          \
            fail_msg("\"%s\" lacks \"%s\"", text_ ? text_ : "(null)", part);                       \
    } while (0)

#endif
