/*
 * Checks a Multiboot 1 file and plans where everything goes in guest RAM. It has no effects, so the
 * lab uses it too, to refuse a bad file before anything boots.
 *
 *   0           640 KiB     0xf0000     1 MiB                                  ram_size
 *   | available | reserved  | boot area | the image, usually | initrd | available |
 */
#ifndef LIB_FORMATS_MULTIBOOT_IMAGE_H
#define LIB_FORMATS_MULTIBOOT_IMAGE_H

#include "lib/formats/elf.h"

#define MULTIBOOT_UPPER_MEMORY MIB

/* What the loader leaves for the guest. It follows the image if the image covers this address. */
#define MULTIBOOT_BOOT_AREA      0xf0000
#define MULTIBOOT_BOOT_AREA_SIZE (16 * KIB)

/* It lies inside RAM, and its file_size bytes lie inside the file. The rest of it is zero. */
struct multiboot_segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t file_offset;
    uint64_t file_size;
};

/* All addresses are guest-physical, and below 4 GiB. */
struct multiboot_image {
    uint64_t entry;
    uint64_t boot_area;
    uint64_t initrd_address;
    size_t segment_count;
    struct multiboot_segment segments[ELF_MAX_SEGMENTS];
};

/* Returns NULL, or why the file cannot boot with that much RAM and an initrd of that size. */
const char *multiboot_read(struct multiboot_image *image, const uint8_t *file, uint64_t size,
                           uint64_t ram_size, uint64_t initrd_size);

#endif
