/* The CPU that the lab itself runs on. */
#ifndef LAB_SYSTEM_THIS_CPU_H
#define LAB_SYSTEM_THIS_CPU_H

#include "policy/policy.h"

struct cpu_facts this_cpu_facts(void);

/* Whether the first line of a small file has this word in it. False if there is no such file. */
bool file_says(const char *path, const char *word);

#endif
