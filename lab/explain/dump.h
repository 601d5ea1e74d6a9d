/* A machine's CPU as `cpuid -r`, AIDA64 or libcpuid has saved it. */
#ifndef LAB_EXPLAIN_DUMP_H
#define LAB_EXPLAIN_DUMP_H

#include "lib/policy/policy.h"

#define DUMP_MAX_CORE_KINDS 8

struct dump_msr {
    bool present;
    uint64_t value;
};

/* An arm64 core's ID registers. One that the file lacks is 0. */
struct dump_core {
    uint64_t midr, pfr0, mmfr1, isar2;
};

struct dump {
    const char *path;

    /* x86: the first CPU, by which Linux decides. Zeros stand for a leaf that the file lacks. */
    cpuid_source *ask;
    bool (*has)(uint32_t leaf, uint32_t subleaf);
    struct dump_msr arch_capabilities, microcode;

    /* arm64: the first core of each kind. */
    size_t core_count;
    struct dump_core cores[DUMP_MAX_CORE_KINDS];
};

/*
 * Lines of any other kind are passed over. A damaged line that would have counted, or a file with
 * no CPU in it, ends the program with the cause. The next call overwrites the result.
 */
const struct dump *dump_load(const char *path);

#endif
