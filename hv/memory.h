/* The pool of free pages, and address spaces: the hypervisor's, each VMM's and each guest's. */
#ifndef HV_MEMORY_H
#define HV_MEMORY_H

#include "abi/boot.h"
#include "lib/base.h"

/* Also builds the hypervisor's own page tables, which are to replace the loader's. */
void memory_init(const struct boot_record *boot);

/* Zeroed and physically contiguous. */
void *pages_take(uint64_t size);

/* A scenario's pages all go back at once: pages_release frees what was taken since pages_keep. */
void pages_keep(void);
void pages_release(void);

/* Both work inside the arena only. */
uint64_t to_physical(const void *pointer);
void *from_physical(uint64_t physical);

enum page_use {
    PAGE_KERNEL_CODE,
    PAGE_KERNEL_CONSTANTS,
    PAGE_KERNEL_DATA,
    PAGE_KERNEL_ALIAS, /* data in a VMM's space, if the hypervisor runs in that space too */
    PAGE_KERNEL_SCREEN,
    PAGE_KERNEL_DEVICE,
    PAGE_USER_CODE,
    PAGE_USER_CONSTANTS,
    PAGE_USER_DATA,
    PAGE_GUEST_RAM,
    PAGE_USE_COUNT,
};

void paging_map(uint64_t *space, uint64_t address, uint64_t physical, uint64_t size,
                enum page_use use);

/* Maps a frame buffer or a device's registers for ring 0, above the arena. For start-up only. */
void *paging_map_device(uint64_t physical, uint64_t size, enum page_use use);

extern uint64_t *kernel_space;

/* The rest is each architecture's own. */
extern struct paging_format {
    uint64_t top_span; /* the bytes that one entry of the top table covers */
    uint64_t table_flags, address_mask;
    uint64_t leaf_flags[PAGE_USE_COUNT]; /* a use that has none stays unmapped */
    uint64_t small_leaf, large_leaf;
} paging_format;

/* A new address space that holds nothing, or only the hypervisor. */
uint64_t *paging_new_space(void);

/* NULL selects the hypervisor's own space. */
void paging_switch(const uint64_t *space);

/* The only access that ring 0 ever makes to a user page. */
void paging_clear_user(uint64_t address, uint64_t size);

#endif
