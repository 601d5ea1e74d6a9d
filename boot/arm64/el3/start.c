/* From reset to UEFI. */
#include "boot/arm64/el3/el3.h"
#include "lib/arm64.h"
#include "lib/gic.h"

#define SCR_NORMAL_WORLD 0x531 /* not secure, 64-bit, and with HVC */
#define ADDRESS_BITS     30

/* In the secure RAM, which nothing has cleared. */
static _Alignas(PAGE_SIZE) uint64_t blocks[ENTRIES_PER_TABLE];

static void map(uint64_t address, uint64_t attributes)
{
    blocks[address / LARGE_PAGE_SIZE] = round_down(address, LARGE_PAGE_SIZE) | ENTRY_BLOCK |
                                        ENTRY_IN_USE | ENTRY_NO_EL0 | attributes;
}

/* The firmware has no use for an MMU, except that the workaround needs one to turn off. */
static void enable_mmu(void)
{
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = 0;
    map(0, ENTRY_READ_ONLY);
    map(VIRT_SECURE_GPIO, ENTRY_DEVICE | ENTRY_NO_EXECUTE);
    map(VIRT_SECURE_RAM, ENTRY_NO_EXECUTE);

    WRITE_SYSTEM(mair_el3, MAIR_NORMAL_DEVICE);
    WRITE_SYSTEM(tcr_el3, TCR_EL2_RESERVED | TCR_WALK | TCR_INPUT(ADDRESS_BITS));
    WRITE_SYSTEM(ttbr0_el3, blocks);
    __asm__ volatile("dsb sy; tlbi alle3; dsb sy; isb" : : : "memory");
    WRITE_SYSTEM(sctlr_el3, SCTLR_EL2_RESET | SCTLR_MMU | SCTLR_CACHES);
    __asm__ volatile("isb");
}

/* Every interrupt starts out secure, and UEFI needs its timer. */
static void give_up_interrupts(void)
{
    uint32_t last_bank = device_read(VIRT_GIC_DISTRIBUTOR + GIC_TYPE) & GIC_TYPE_BANKS;

    for (uint32_t bank = 0; bank <= last_bank; bank++)
        device_write(VIRT_GIC_DISTRIBUTOR + GIC_GROUPS + bank * sizeof(uint32_t), UINT32_MAX);
    device_write(VIRT_GIC_CPU + GIC_PRIORITY_MASK, UINT8_MAX);
}

void firmware_start(void)
{
    WRITE_SYSTEM(scr_el3, SCR_NORMAL_WORLD);
    WRITE_SYSTEM(cptr_el3, 0);
    give_up_interrupts();
    uefi_prepare();
    enable_mmu();
    WRITE_SYSTEM(elr_el3, 0);
    WRITE_SYSTEM(spsr_el3, PSTATE_EL1H | PSTATE_MASKED);
}
