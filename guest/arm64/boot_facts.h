/* What the VMM left in X1 to X3. Under plain QEMU all of it is 0. */
#ifndef GUEST_ARM64_BOOT_FACTS_H
#define GUEST_ARM64_BOOT_FACTS_H

#include "lib/base.h"

extern struct boot_facts {
    uint64_t ram_size;
    const char *initrd;
    uint64_t initrd_size;
} boot_facts;

#endif
