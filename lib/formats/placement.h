/*
 * Where a Multiboot or PVH guest goes in its RAM. Planning it has no effects, so the lab does it
 * too, to refuse a bad file before anything boots.
 *
 *   0           640 KiB     0xf0000     1 MiB                                  ram_size
 *   | available | reserved  | boot area | the image, usually | initrd | available |
 */
#ifndef LIB_FORMATS_PLACEMENT_H
#define LIB_FORMATS_PLACEMENT_H

#include "lib/formats/elf.h"

#define UPPER_MEMORY MIB

/* What the loader leaves for the guest. It follows the image if the image covers this address. */
#define BOOT_AREA      0xf0000
#define BOOT_AREA_SIZE (16 * KIB)

/* It lies inside RAM, and its file_size bytes lie inside the file. The rest of it is zero. */
struct placed_segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t file_offset;
    uint64_t file_size;
};

/* All addresses are guest-physical, and below 4 GiB. */
struct placement {
    uint64_t entry;
    uint64_t boot_area;
    uint64_t initrd_address;
    size_t segment_count;
    struct placed_segment segments[ELF_MAX_SEGMENTS];
};

void placement_take_segments(struct placement *image, const struct elf *elf);

/* Given its entry and segments, plans the rest. Returns NULL, or why it does not fit. */
const char *placement_plan(struct placement *image, uint64_t ram_size, uint64_t initrd_size);

#endif
