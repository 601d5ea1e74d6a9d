/* Names the CPU that a measurement ran on, from CPUID alone: a guest links this too. */
#ifndef LIB_MEASURE_CPU_NAME_H
#define LIB_MEASURE_CPU_NAME_H

#include "lib/policy/policy.h"

#define CPU_NAME_SIZE 96

struct cpu_name {
    char text[CPU_NAME_SIZE];
    bool emulated; /* it says so itself. False proves nothing: Bochs takes a real CPU's name */
};

struct cpu_name cpu_name_read(void);
struct cpu_name cpu_name_ask(cpuid_source *ask);

#endif
