#include "boot/bridge.h"

#include "boot/uefi.h"
#include "lib/arm64.h"

#define LEAF (ENTRY_IN_USE | ENTRY_NO_EL0)

/* In start.S. It is shorter than its alignment, so one block holds all of it. */
noreturn void bridge_jump(uint64_t entry, uint64_t record, uint64_t tables, uint64_t control);

struct tables {
    uint64_t gigabytes[ENTRIES_PER_TABLE], blocks[ENTRIES_PER_TABLE], pages[ENTRIES_PER_TABLE];
};

/* EL2 does not switch the registers of EL1 from one guest to another. */
static void require_single_guests(const struct arena *arena)
{
    const struct boot_record *record = (const void *)(arena->bytes + (arena->record - BOOT_ARENA));

    for (uint64_t i = 0; i < record->scenario_count; i++) {
        if (record->scenarios[i].guest_count > 1)
            refuse("scenario %lu has several guests, and on arm64 Airlock runs one at a time",
                   i + 1);
    }
}

/*
 * The arena is cut into pages and blocks just as the hypervisor will cut it. If the sizes differed,
 * its change of tables could leave two entries for one address in the TLB.
 */
uint64_t bridge_build(const struct arena *arena)
{
    struct tables *tables = allocate(sizeof(*tables), PAGE_SIZE, "page tables");
    uint64_t here = round_down((uint64_t)bridge_jump, GIB);
    uint64_t physical = (uint64_t)arena->bytes;

    require_single_guests(arena);
    tables->gigabytes[here / GIB] = here | ENTRY_BLOCK | LEAF;
    tables->gigabytes[BOOT_ARENA / GIB] = (uint64_t)tables->blocks | ENTRY_TABLE;
    tables->blocks[0] = (uint64_t)tables->pages | ENTRY_TABLE;
    for (uint64_t i = 1; i < arena->size / LARGE_PAGE_SIZE; i++)
        tables->blocks[i] = (physical + i * LARGE_PAGE_SIZE) | ENTRY_BLOCK | LEAF;
    for (uint64_t i = 0; i < ENTRIES_PER_TABLE; i++)
        tables->pages[i] = (physical + i * PAGE_SIZE) | ENTRY_TABLE | LEAF;
    return (uint64_t)tables;
}

void bridge_cross(const struct arena *arena, uint64_t tables)
{
    cache_clean((uint64_t)arena->bytes, arena->used);
    cache_clean(round_down((uint64_t)bridge_jump, PAGE_SIZE), PAGE_SIZE);
    bridge_jump(arena->entry, arena->record, tables, TCR_EL2_RESERVED | el2_table_control());
}
