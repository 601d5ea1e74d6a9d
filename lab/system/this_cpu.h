/* The CPU that the lab itself runs on, and what the running kernel says of it. */
#ifndef LAB_SYSTEM_THIS_CPU_H
#define LAB_SYSTEM_THIS_CPU_H

#include "lib/policy/policy.h"

#define KERNEL_VULNERABILITIES "/sys/devices/system/cpu/vulnerabilities/"

struct cpu_facts this_cpu_facts(void);

/* Tests point this at a folder that stands in for /dev, /proc and /sys. Otherwise it is "". */
const char *system_root(void);

/* The first line of a file under that root, or NULL if it has none. The caller frees it. */
char *kernel_says(const char *path);

/* What /proc/cpuinfo has under this name for the first CPU, or NULL. The caller frees it. */
char *cpuinfo_says(const char *name);

/* Whether the first line of a small file has this word in it. False if there is no such file. */
bool file_says(const char *path, const char *word);

#endif
