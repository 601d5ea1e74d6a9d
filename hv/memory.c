#include "hv/memory.h"

#include "hv/log.h"
#include "lib/string.h"

#define DEVICES_AT   (BOOT_ARENA + GIB)
#define TABLE_LENGTH (PAGE_SIZE / sizeof(uint64_t))

/* From hv.ld. */
extern const uint8_t code_start[], constants_start[], data_start[];

static uint64_t arena_physical;
static uint64_t kept_end;
static _Atomic uint64_t next_free;
static uint64_t pool_end;

uint64_t *kernel_space;

void *pages_take(uint64_t size)
{
    size = round_up(size, PAGE_SIZE);
    uint64_t start = (next_free += size) - size;

    if (!range_fits(start, size, pool_end))
        fatal("the hypervisor's page pool is used up");
    return memset((void *)start, 0, size);
}

void pages_keep(void)
{
    kept_end = next_free;
}

void pages_release(void)
{
    next_free = kept_end;
}

uint64_t to_physical(const void *pointer)
{
    return (uint64_t)pointer - BOOT_ARENA + arena_physical;
}

void *from_physical(uint64_t physical)
{
    return (void *)(physical - arena_physical + BOOT_ARENA);
}

/* Every architecture's page tables have the same shape, and differ in their bits. */
static uint64_t *find_entry(uint64_t *table, uint64_t address, uint64_t page_size)
{
    for (uint64_t span = paging_format.top_span;; span /= TABLE_LENGTH) {
        uint64_t *entry = &table[address / span % TABLE_LENGTH];
        if (span <= page_size)
            return entry;
        if (*entry == 0)
            *entry = to_physical(pages_take(PAGE_SIZE)) | paging_format.table_flags;
        table = from_physical(*entry & paging_format.address_mask);
    }
}

void paging_map(uint64_t *space, uint64_t address, uint64_t physical, uint64_t size,
                enum page_use use)
{
    uint64_t flags = paging_format.leaf_flags[use];

    for (uint64_t done = 0; flags != 0 && done < size;) {
        bool large = ((address + done) | (physical + done)) % LARGE_PAGE_SIZE == 0 &&
                     size - done >= LARGE_PAGE_SIZE;
        uint64_t page_size = large ? LARGE_PAGE_SIZE : PAGE_SIZE;
        *find_entry(space, address + done, page_size) =
            (physical + done) | flags |
            (large ? paging_format.large_leaf : paging_format.small_leaf);
        done += page_size;
    }
}

static void map_kernel(const void *start, const void *end, enum page_use use)
{
    paging_map(kernel_space, (uint64_t)start, to_physical(start), (uint64_t)end - (uint64_t)start,
               use);
}

void memory_init(const struct boot_record *boot)
{
    arena_physical = boot->arena_physical;
    next_free = boot->pool_start;
    pool_end = boot->pool_end;

    kernel_space = pages_take(PAGE_SIZE);
    map_kernel(code_start, constants_start, PAGE_KERNEL_CODE);
    map_kernel(constants_start, data_start, PAGE_KERNEL_CONSTANTS);
    map_kernel(data_start, (const void *)boot->pool_end, PAGE_KERNEL_DATA);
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
