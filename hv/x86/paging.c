/* Four-level page tables. Intel's EPT has the same shape, so one builder serves both. */
#include "hv/paging.h"

#include "hv/pages.h"
#include "hv/x86/backend.h"
#include "lib/string.h"
#include "lib/x86.h"

#define DEVICES_AT     (BOOT_ARENA + GIB)
#define TOP_LEVEL_SPAN (512 * GIB)

/* In EPT the same three bits mean read, write and execute. Leaves decide what is allowed. */
#define TABLE_FLAGS (PTE_PRESENT | PTE_WRITABLE | PTE_USER)

/* From hv.ld. */
extern const uint8_t code_start[], constants_start[], data_start[];

static uint64_t *kernel_space;

/* No host page is both writable and executable. */
static uint64_t leaf_flags(enum page_use use)
{
    static const uint64_t flags[] = {
        [PAGE_KERNEL_CODE] = PTE_PRESENT,
        [PAGE_KERNEL_CONSTANTS] = PTE_PRESENT | PTE_NO_EXECUTE,
        [PAGE_KERNEL_DATA] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE,
        [PAGE_KERNEL_SCREEN] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE | PTE_PAT_ENTRY_1,
        [PAGE_KERNEL_DEVICE] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE | PTE_PAT_ENTRY_3,
        [PAGE_USER_CODE] = PTE_PRESENT | PTE_USER,
        [PAGE_USER_CONSTANTS] = PTE_PRESENT | PTE_USER | PTE_NO_EXECUTE,
        [PAGE_USER_DATA] = PTE_PRESENT | PTE_USER | PTE_NO_EXECUTE | PTE_WRITABLE,
    };
    return use == PAGE_GUEST_RAM ? backend_ram_flags : flags[use];
}

static uint64_t *find_entry(uint64_t *table, uint64_t address, uint64_t page_size)
{
    for (uint64_t span = TOP_LEVEL_SPAN;; span /= PTES_PER_TABLE) {
        uint64_t *entry = &table[address / span % PTES_PER_TABLE];
        if (span == page_size)
            return entry;
        if (*entry == 0)
            *entry = to_physical(pages_take(PAGE_SIZE)) | TABLE_FLAGS;
        table = from_physical(*entry & PTE_ADDRESS);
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
            (physical + done) | leaf_flags(use) | (large ? PTE_LARGE : 0);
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

uint64_t *paging_new_space(void)
{
    return memcpy(pages_take(PAGE_SIZE), kernel_space, PAGE_SIZE);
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

void paging_switch(const uint64_t *space)
{
    WRITE_REGISTER(cr3, to_physical(space != NULL ? space : kernel_space));
}

/* RFLAGS.AC suspends SMAP. Unlike STAC, POPF also works on a CPU that has no SMAP. */
void paging_clear_user(uint64_t address, uint64_t size)
{
    __asm__ volatile("pushq %0; popfq" : : "i"(RFLAGS_AC) : "memory", "cc");
    memset((void *)address, 0, size);
    __asm__ volatile("pushq $0; popfq" : : : "memory", "cc");
}
