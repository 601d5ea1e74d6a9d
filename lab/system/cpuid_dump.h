/* A CPU as `cpuid -r` has saved it. */
#ifndef LAB_SYSTEM_CPUID_DUMP_H
#define LAB_SYSTEM_CPUID_DUMP_H

#include "lib/policy/policy.h"

/*
 * Reads the file's first CPU, and returns a function that answers as its CPUID would. A bad line,
 * or a question about a leaf that the file lacks, ends the program with the cause.
 */
cpuid_source *cpuid_dump_load(const char *path);

#endif
