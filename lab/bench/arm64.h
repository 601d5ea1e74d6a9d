/* `airlock bench --engine qemu-arm`: three workloads under each defence. */
#ifndef LAB_BENCH_ARM64_H
#define LAB_BENCH_ARM64_H

#include "lab/arguments/arguments.h"

/* Boots once, prints the result, and returns the exit status. */
int bench_arm64(const struct arguments *arguments);

#endif
