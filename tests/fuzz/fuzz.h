/* What every fuzzer shares. docs/testing.md says how to run them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "lib/base.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* libFuzzer calls this once for each input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A copy with a NUL after it and not a byte more, so that ASan sees any read past that. */
static inline char *string_of(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);

    assert(text != NULL);
    return memcpy(text, data, size);
}

#endif
