/* Checks a Multiboot 1 file, and plans where it goes. */
#ifndef LIB_FORMATS_MULTIBOOT_IMAGE_H
#define LIB_FORMATS_MULTIBOOT_IMAGE_H

#include "lib/formats/placement.h"

/* Returns NULL, or why the file cannot boot with that much RAM and an initrd of that size. */
const char *multiboot_read(struct placement *image, const uint8_t *file, uint64_t size,
                           uint64_t ram_size, uint64_t initrd_size);

/* Whether it is a sound one, whatever memory it needs. */
bool multiboot_recognise(const uint8_t *file, uint64_t size);

#endif
