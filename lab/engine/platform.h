/* What the lab must know of each architecture's build: where its files are, and what it boots. */
#ifndef LAB_ENGINE_PLATFORM_H
#define LAB_ENGINE_PLATFORM_H

#include "lab/system/files.h"
#include "lib/policy/policy.h"

struct platform {
    const char *folder; /* of its products, in the build's */
    const char *loader;
    enum remedy remedy;
    uint16_t elf_machine;
};

extern const struct platform platforms[ARCHITECTURE_COUNT];

/* NULL if the architecture has been built, else how to build it. */
const char *platform_problem(enum architecture architecture);

/* One of its products. If nothing has been built, that ends the program. */
struct path platform_file(enum architecture architecture, const char *name);

/* x86, unless the file is an ELF program for another. */
enum architecture architecture_of(struct bytes file);

/* Any CPU of the architecture, for checking options. */
const struct cpu_facts *any_cpu_of(enum architecture architecture);

#endif
