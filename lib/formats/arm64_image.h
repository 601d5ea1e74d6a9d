/* Checks an arm64 guest's ELF file, and places the rest in its RAM. Pure code. */
#ifndef LIB_FORMATS_ARM64_IMAGE_H
#define LIB_FORMATS_ARM64_IMAGE_H

#include "lib/formats/elf.h"

/* Addresses are guest-physical. The initrd and then the command line end where RAM does. */
struct arm64_image {
    struct elf elf;
    uint64_t entry;
    uint64_t initrd;
    uint64_t cmdline; /* one page */
};

/* Returns NULL, or what is wrong. */
const char *arm64_image_read(struct arm64_image *image, const uint8_t *file, uint64_t size,
                             uint64_t ram_size, uint64_t initrd_size);

#endif
