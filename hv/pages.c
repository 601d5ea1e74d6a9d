#include "hv/pages.h"

#include "hv/log.h"
#include "lib/string.h"

static uint64_t arena_physical;
static uint64_t kept_end;
static _Atomic uint64_t next_free;
static uint64_t pool_end;

void pages_init(const struct boot_record *boot)
{
    arena_physical = boot->arena_physical;
    next_free = boot->pool_start;
    pool_end = boot->pool_end;
}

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
