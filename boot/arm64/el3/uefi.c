/*
 * AAVMF is linked to run from the flash at address 0, which with secure=on only EL3 can see. So it
 * runs at EL1, under a stage 2 that shows it a copy there and changes no other address. Airlock's
 * loader asks for EL2 once it has left UEFI.
 */
#include "boot/arm64/el3/el3.h"
#include "lib/arm64.h"
#include "lib/string.h"

#define ADDRESS_BITS 40 /* PCI has a window just below 1 TiB */

#define TREE_PROPERTY 3

/* At the end of RAM, and hidden from UEFI. */
struct hidden {
    uint8_t image[LAB_ARM64_UEFI_SIZE];
    uint64_t gigabytes[BIT(ADDRESS_BITS) / GIB];
    uint64_t first_gigabyte[ENTRIES_PER_TABLE];
};

/* The device tree is big-endian. This is how it says where RAM is. */
struct memory_property {
    uint32_t tag, length, name;
    uint32_t start[2], size[2];
};

static struct memory_property *find_memory(uint32_t start)
{
    for (uint32_t *word = (uint32_t *)VIRT_DEVICE_TREE;; word++) {
        struct memory_property *found = (struct memory_property *)word;
        if (__builtin_bswap32(found->tag) == TREE_PROPERTY &&
            __builtin_bswap32(found->length) == sizeof(found->start) + sizeof(found->size) &&
            found->start[0] == 0 && __builtin_bswap32(found->start[1]) == start)
            return found;
    }
}

static struct hidden *hide_memory(void)
{
    /* AAVMF settles in the lowest memory of the tree, even if that is marked as secure. */
    find_memory(VIRT_SECURE_RAM)->start[0] = UINT32_MAX;

    uint32_t *halves = find_memory(VIRT_DEVICE_TREE)->size;
    uint64_t size = (uint64_t)__builtin_bswap32(halves[0]) << 32 | __builtin_bswap32(halves[1]);
    size = round_down(size - sizeof(struct hidden), LARGE_PAGE_SIZE);
    halves[0] = __builtin_bswap32((uint32_t)(size >> 32));
    halves[1] = __builtin_bswap32((uint32_t)size);
    return (struct hidden *)(VIRT_DEVICE_TREE + size);
}

void uefi_prepare(void)
{
    const uint64_t block =
        ENTRY_BLOCK | ENTRY_IN_USE | STAGE_2_NORMAL | STAGE_2_READ | STAGE_2_WRITE;
    struct hidden *hidden = hide_memory();

    memcpy(hidden->image, (const void *)LAB_ARM64_UEFI_AT, sizeof(hidden->image));
    for (size_t i = 0; i < COUNT_OF(hidden->gigabytes); i++)
        hidden->gigabytes[i] = i * GIB | block;
    for (size_t i = 0; i < COUNT_OF(hidden->first_gigabyte); i++)
        hidden->first_gigabyte[i] = i * LARGE_PAGE_SIZE | block;
    hidden->gigabytes[0] = (uint64_t)hidden->first_gigabyte | ENTRY_TABLE;
    hidden->first_gigabyte[0] = (uint64_t)hidden->image | block;

    WRITE_SYSTEM(vtcr_el2, VTCR_FROM_LEVEL_1 | TCR_WALK | TCR_INPUT(ADDRESS_BITS) |
                               TCR_OUTPUT(OUTPUT_40_BITS));
    WRITE_SYSTEM(vttbr_el2, hidden->gigabytes);
    WRITE_SYSTEM(hcr_el2, HCR_EL1_IS_64_BIT | HCR_STAGE_2);
    WRITE_SYSTEM(vbar_el2, 0);
    WRITE_SYSTEM(cptr_el2, CPTR_EL2_RESET);
    WRITE_SYSTEM(cnthctl_el2, CNTHCTL_COUNTER | CNTHCTL_TIMER);
    WRITE_SYSTEM(vpidr_el2, READ_SYSTEM(midr_el1));
    WRITE_SYSTEM(vmpidr_el2, READ_SYSTEM(mpidr_el1));
    WRITE_SYSTEM(sctlr_el2, SCTLR_EL2_RESET);
    WRITE_SYSTEM(sctlr_el1, SCTLR_EL1_RESET);
}
