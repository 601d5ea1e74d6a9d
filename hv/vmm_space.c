#include "hv/vmm_space.h"

#include "hv/cpu.h"
#include "hv/guest.h"
#include "hv/pages.h"
#include "hv/paging.h"
#include "lib/string.h"

_Static_assert(sizeof(struct vmm_record) <= PAGE_SIZE, "the record is one page");

static void *map_new(uint64_t *space, uint64_t address, uint64_t size, enum page_use use)
{
    void *pages = pages_take(size);
    paging_map(space, address, to_physical(pages), size, use);
    return pages;
}

static void map_segment(uint64_t *space, const struct boot_segment *segment)
{
    uint64_t lead = segment->address % PAGE_SIZE;
    enum page_use use = segment->executable ? PAGE_USER_CODE
                        : segment->writable ? PAGE_USER_DATA
                                            : PAGE_USER_CONSTANTS;
    uint8_t *pages = map_new(space, segment->address - lead, lead + segment->memory_size, use);
    memcpy(pages + lead, (const void *)segment->data, segment->data_size);
}

static void map_file(uint64_t *space, uint64_t address, const struct boot_file *given,
                     enum page_use use, struct vmm_file *description)
{
    struct boot_file log = log_as_file();
    const struct boot_file *file = given->is_log ? &log : given;

    paging_map(space, address, file->physical, file->size, use);
    description->address = address;
    description->size = file->size;
    memcpy(description->name, file->name, sizeof(description->name));
}

void vmm_space_build(struct guest *guest, uint64_t ram_physical)
{
    const struct boot_guest *plan = guest->plan;
    uint64_t *space = paging_new_space();
    struct vmm_start *start = map_new(space, VMM_START_AT, sizeof(*start), PAGE_USER_CONSTANTS);
    struct vmm_record *record = map_new(space, VMM_RECORD_AT, sizeof(*record), PAGE_USER_DATA);

    paging_map(space, RING0_RECORD_AT, to_physical(record), sizeof(*record), PAGE_KERNEL_ALIAS);
    map_new(space, VMM_STACK_TOP - VMM_STACK_SIZE, VMM_STACK_SIZE, PAGE_USER_DATA);
    for (uint64_t i = 0; i < plan->vmm_segment_count; i++)
        map_segment(space, &plan->vmm_segments[i]);
    map_file(space, VMM_IMAGE_AT, &plan->image, PAGE_USER_CONSTANTS, &start->image);
    map_file(space, VMM_INITRD_AT, &plan->initrd, PAGE_USER_CONSTANTS, &start->initrd);
    map_file(space, VMM_DISK_AT, &plan->disk, PAGE_USER_DATA, &start->disk);
    paging_map(space, VMM_RAM_AT, ram_physical, plan->ram_size, PAGE_USER_DATA);

    start->abi_version = VMM_ABI_VERSION;
    start->cpu = plan->cpu;
    start->record = VMM_RECORD_AT;
    start->ram = VMM_RAM_AT;
    start->ram_size = plan->ram_size;
    memcpy(start->cmdline, plan->cmdline, sizeof(start->cmdline));
    start->ticks_per_second = machine->ticks_per_second;
    start->cpu_count = machine->cpu_count;
    start->guest_index = guest->index;

    paging_switch(space);
    paging_clear_user(VMM_RAM_AT, plan->ram_size);
    paging_switch(NULL);
    guest->vmm_space = space;
    guest->record = record;
}
