/* What the loaders of the three formats share. */
#ifndef VMM_USER_X86_LOADING_H
#define VMM_USER_X86_LOADING_H

#include "abi/vmm.h"
#include "lib/formats/placement.h"

#define REGION_COUNT 3

/* Every format numbers them as a BIOS's memory map does. */
enum region_type {
    REGION_RAM = 1,
    REGION_RESERVED = 2,
};

struct PACKED region {
    uint64_t start, size;
    uint32_t type;
};

struct region memory_region(size_t index, uint64_t ram_size);

/* Stops the guest if there is one. */
void refuse_problem(const struct vmm_start *start, const char *problem);

/* Copies the segments and the initrd into RAM. Returns the boot area, zeroed. */
void *load_placed(const struct placement *image, const struct vmm_start *start);

/* The user's words for a Linux kernel, after those that it needs here. Returns the length. */
size_t linux_cmdline(char *text, size_t size, const struct vmm_start *start);

#endif
