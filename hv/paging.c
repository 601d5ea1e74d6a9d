/* Builds page tables. Every architecture's have the same shape, and differ in their bits. */
#include "hv/paging.h"

#include "hv/pages.h"

#define DEVICES_AT   (BOOT_ARENA + GIB)
#define TABLE_LENGTH (PAGE_SIZE / sizeof(uint64_t))

/* From hv.ld. */
extern const uint8_t code_start[], constants_start[], data_start[];

uint64_t *kernel_space;

static uint64_t *find_entry(uint64_t *table, uint64_t address, uint64_t page_size)
{
    for (uint64_t span = paging_format.top_span;; span /= TABLE_LENGTH) {
        uint64_t *entry = &table[address / span % TABLE_LENGTH];
        if (span == page_size)
            return entry;
        if (*entry == 0)
            *entry = to_physical(pages_take(PAGE_SIZE)) | paging_format.table_flags;
        table = from_physical(*entry & paging_format.address_mask);
    }
}

void paging_map(uint64_t *space, uint64_t address, uint64_t physical, uint64_t size,
                enum page_use use)
{
    for (uint64_t done = 0; done < size;) {
        bool large = ((address + done) | (physical + done)) % LARGE_PAGE_SIZE == 0 &&
                     size - done >= LARGE_PAGE_SIZE;
        uint64_t page_size = large ? LARGE_PAGE_SIZE : PAGE_SIZE;
        *find_entry(space, address + done, page_size) =
            (physical + done) | paging_leaf_flags(use, large);
        done += page_size;
    }
}

static void map_kernel(const void *start, const void *end, enum page_use use)
{
    paging_map(kernel_space, (uint64_t)start, to_physical(start), (uint64_t)end - (uint64_t)start,
               use);
}

void paging_init(const struct boot_record *boot)
{
    kernel_space = pages_take(PAGE_SIZE);
    map_kernel(code_start, constants_start, PAGE_KERNEL_CODE);
    map_kernel(constants_start, data_start, PAGE_KERNEL_CONSTANTS);
    map_kernel(data_start, (const void *)boot->pool_end, PAGE_KERNEL_DATA);
    paging_switch(NULL);
}

void *paging_map_device(uint64_t physical, uint64_t size, enum page_use use)
{
    static uint64_t next = DEVICES_AT;
    uint64_t at = next;
    uint64_t lead = physical % PAGE_SIZE;

    next += round_up(lead + size, LARGE_PAGE_SIZE);
    paging_map(kernel_space, at, physical - lead, lead + size, use);
    return (void *)(at + lead);
}
