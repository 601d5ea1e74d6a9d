/* The hypervisor's own tables are EL2's stage 1. The VMM's and the guest's are stage 2. */
#include "hv/paging.h"

#include "hv/arm64/switch.h"
#include "hv/cpu.h"
#include "hv/pages.h"
#include "lib/string.h"

#define OWN     (ENTRY_IN_USE | ENTRY_NO_EL0)
#define STAGE_2 (ENTRY_IN_USE | STAGE_2_NORMAL | STAGE_2_READ)

const struct paging_format paging_format = {GIB, ENTRY_TABLE, ENTRY_ADDRESS};

/* No host page is both writable and executable. */
uint64_t paging_leaf_flags(enum page_use use, bool large)
{
    static const uint64_t flags[] = {
        [PAGE_KERNEL_CODE] = OWN | ENTRY_READ_ONLY,
        [PAGE_KERNEL_CONSTANTS] = OWN | ENTRY_NO_EXECUTE | ENTRY_READ_ONLY,
        [PAGE_KERNEL_DATA] = OWN | ENTRY_NO_EXECUTE,
        [PAGE_KERNEL_DEVICE] = OWN | ENTRY_NO_EXECUTE | ENTRY_DEVICE,
        [PAGE_USER_CODE] = STAGE_2,
        [PAGE_USER_CONSTANTS] = STAGE_2 | ENTRY_NO_EXECUTE,
        [PAGE_USER_DATA] = STAGE_2 | ENTRY_NO_EXECUTE | STAGE_2_WRITE,
        [PAGE_GUEST_RAM] = STAGE_2 | STAGE_2_WRITE,
    };

    /* What has no row stays unmapped. */
    return flags[use] == 0 ? 0 : flags[use] | (large ? ENTRY_BLOCK : ENTRY_TABLE);
}

uint64_t *paging_new_space(void)
{
    return pages_take(PAGE_SIZE);
}

/* The VMM has VMID 0. This is rare, so it drops every translation, the last guest's too. */
void paging_switch(const uint64_t *space)
{
    __asm__ volatile("dsb sy" : : : "memory");
    WRITE_SYSTEM(ttbr0_el2, to_physical(kernel_space));
    if (space != NULL) {
        this_cpu()->arch.vmm_vttbr = to_physical(space);
        world_use_vmm();
    }
    __asm__ volatile("isb; tlbi alle2; tlbi alle1; dsb sy; isb" : : : "memory");
}

void paging_clear_user(uint64_t address, uint64_t size)
{
    memset((void *)address, 0, size);
}
