/* cmocka, with the headers that it expects to come first. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

void unit_register(size_t number, struct CMUnitTest test);

/* A test enters itself in the list that support/main.c runs, so none can be left out. */
#define UNIT_TEST(function, before)                                                                \
    static void function(void **state);                                                            \
    static __attribute__((constructor)) void register_##function(void)                             \
    {                                                                                              \
        unit_register(__COUNTER__, (struct CMUnitTest){#function, function, before, NULL, NULL});  \
    }                                                                                              \
    static void function(void **state __attribute__((unused)))

#define TEST(name)              UNIT_TEST(name, NULL)
#define TEST_AFTER_SET_UP(name) UNIT_TEST(name, set_up)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        if (text_ == NULL || strstr(text_, part) == NULL)                                          \
            fail_msg("\"%s\" lacks \"%s\"", text_ ? text_ : "(null)", part);                       \
    } while (0)

#endif
