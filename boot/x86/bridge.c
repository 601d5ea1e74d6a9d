#include "boot/bridge.h"

#include "boot/uefi.h"
#include "lib/string.h"
#include "lib/x86.h"

#define FLAGS (PTE_PRESENT | PTE_WRITABLE)

/* In start_page.asm. */
extern const uint8_t start_code[];
extern const uint64_t start_code_size;

struct start_data {
    uint64_t jump;
    uint64_t entry;
    uint64_t tables;
};

struct start_pages {
    union {
        struct start_data data;
        uint8_t code[PAGE_SIZE];
    };
    uint64_t top[PTES_PER_TABLE], upper[PTES_PER_TABLE], directory[PTES_PER_TABLE];
};

/* The last entry of a top-level table: the arena, at its final address. */
static uint64_t map_arena(const struct arena *arena)
{
    uint64_t *upper = allocate(2 * PAGE_SIZE, PAGE_SIZE, "page tables");
    uint64_t *directory = upper + PTES_PER_TABLE;

    upper[BOOT_ARENA / GIB % PTES_PER_TABLE] = (uint64_t)directory | FLAGS;
    for (uint64_t offset = 0; offset < arena->size; offset += LARGE_PAGE_SIZE)
        *directory++ = ((uint64_t)arena->bytes + offset) | FLAGS | PTE_LARGE;
    return (uint64_t)upper | FLAGS;
}

static uint64_t build_start_page(uint64_t entry, uint64_t arena_entry)
{
    struct start_pages *pages = allocate_below(MIB, sizeof(*pages), "starting the other CPUs");

    memcpy(pages->code, start_code, start_code_size);
    pages->data.entry = entry;
    pages->data.tables = (uint64_t)pages->top;
    pages->top[0] = (uint64_t)pages->upper | FLAGS;
    pages->upper[0] = (uint64_t)pages->directory | FLAGS;
    pages->directory[0] = FLAGS | PTE_LARGE;
    pages->top[PTES_PER_TABLE - 1] = arena_entry;
    return (uint64_t)pages;
}

/* The boot CPU keeps UEFI's map too, so that the loader goes on running. */
uint64_t bridge_build(const struct arena *arena)
{
    uint64_t *top = allocate(PAGE_SIZE, PAGE_SIZE, "page tables");

    memcpy(top, (const void *)(READ_REGISTER(cr3) & PTE_ADDRESS), PAGE_SIZE);
    top[PTES_PER_TABLE - 1] = map_arena(arena);
    if (arena->processors->cpu_count > 1)
        arena->processors->start_page = build_start_page(arena->entry, top[PTES_PER_TABLE - 1]);
    return (uint64_t)top;
}

void bridge_cross(const struct arena *arena, uint64_t tables)
{
    __asm__ volatile("cli");
    /* With CET left on, the jump below would fault for want of an ENDBR64. */
    WRITE_REGISTER(cr4, READ_REGISTER(cr4) & ~CR4_CET);
    WRITE_REGISTER(cr3, tables);
    ((void (*)(uint64_t))arena->entry)(arena->record);
    __builtin_unreachable();
}
