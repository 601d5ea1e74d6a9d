/* Tells the three formats of an x86 guest apart, and checks one with a PVH entry note. */
#ifndef LIB_FORMATS_X86_GUEST_H
#define LIB_FORMATS_X86_GUEST_H

#include "lib/formats/placement.h"

enum x86_format {
    X86_FORMAT_LINUX,
    X86_FORMAT_PVH,
    X86_FORMAT_MULTIBOOT, /* and anything else, for its reader to refuse */
};

enum x86_format x86_format_of(const uint8_t *file, uint64_t size);

/* These two are for a file in X86_FORMAT_PVH. The first returns NULL, or why it cannot boot. */
const char *pvh_read(struct placement *image, const uint8_t *file, uint64_t size, uint64_t ram_size,
                     uint64_t initrd_size);
bool pvh_is_linux(const uint8_t *file, uint64_t size);

#endif
