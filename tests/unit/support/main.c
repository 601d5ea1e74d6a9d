/* Runs the tests that a file of tests/unit/ defines, in the order of its lines. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#define MAX_TESTS 256

static struct CMUnitTest tests[MAX_TESTS];
static size_t test_count;

void unit_register(size_t number, struct CMUnitTest test)
{
    if (number >= MAX_TESTS)
        abort();
    tests[number] = test;
    test_count++;
}

int main(void)
{
    return _cmocka_run_group_tests("tests", tests, test_count, NULL, NULL);
}
