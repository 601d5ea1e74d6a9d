/* Four-level page tables. Intel's EPT has the same shape, so one builder serves both. */
#include "hv/paging.h"

#include "hv/pages.h"
#include "hv/x86/backend.h"
#include "lib/string.h"
#include "lib/x86.h"

/* In EPT the same three bits mean read, write and execute. Leaves decide what is allowed. */
const struct paging_format paging_format = {512 * GIB, PTE_PRESENT | PTE_WRITABLE | PTE_USER,
                                            PTE_ADDRESS};

/* No host page is both writable and executable. */
uint64_t paging_leaf_flags(enum page_use use, bool large)
{
    static const uint64_t flags[] = {
        [PAGE_KERNEL_CODE] = PTE_PRESENT,
        [PAGE_KERNEL_CONSTANTS] = PTE_PRESENT | PTE_NO_EXECUTE,
        [PAGE_KERNEL_DATA] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE,
        [PAGE_KERNEL_ALIAS] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE,
        [PAGE_KERNEL_SCREEN] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE | PTE_PAT_ENTRY_1,
        [PAGE_KERNEL_DEVICE] = PTE_PRESENT | PTE_NO_EXECUTE | PTE_WRITABLE | PTE_PAT_ENTRY_3,
        [PAGE_USER_CODE] = PTE_PRESENT | PTE_USER,
        [PAGE_USER_CONSTANTS] = PTE_PRESENT | PTE_USER | PTE_NO_EXECUTE,
        [PAGE_USER_DATA] = PTE_PRESENT | PTE_USER | PTE_NO_EXECUTE | PTE_WRITABLE,
    };
    return (use == PAGE_GUEST_RAM ? backend_ram_flags : flags[use]) | (large ? PTE_LARGE : 0);
}

uint64_t *paging_new_space(void)
{
    return memcpy(pages_take(PAGE_SIZE), kernel_space, PAGE_SIZE);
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
