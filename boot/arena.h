/* Lays out the hypervisor's memory as abi/boot.h describes it. */
#ifndef BOOT_ARENA_H
#define BOOT_ARENA_H

#include "lib/formats/config.h"

struct arena {
    uint8_t *bytes;
    uint64_t size;
    uint64_t used;
    struct boot_processors *processors; /* in the boot record */
    uint64_t entry;                     /* these two are addresses as the hypervisor sees them */
    uint64_t record;
};

struct arena arena_build(const struct config *config);

#endif
