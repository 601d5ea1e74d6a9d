#include "hv/vmm_space.h"

#include "hv/log.h"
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
                     struct vmm_file *description)
{
    struct boot_file log = log_as_file();
    const struct boot_file *file = given->is_log ? &log : given;

    paging_map(space, address, file->physical, file->size, PAGE_USER_CONSTANTS);
    description->address = address;
    description->size = file->size;
    memcpy(description->name, file->name, sizeof(description->name));
}

struct vmm_record *vmm_space_enter(const struct boot_scenario *scenario, uint64_t ram_physical)
{
    uint64_t *space = paging_new_space();
    struct vmm_start *start = map_new(space, VMM_START_AT, sizeof(*start), PAGE_USER_CONSTANTS);
    struct vmm_record *record = map_new(space, VMM_RECORD_AT, sizeof(*record), PAGE_USER_DATA);

    paging_map(space, RING0_RECORD_AT, to_physical(record), sizeof(*record), PAGE_KERNEL_DATA);
    map_new(space, VMM_STACK_TOP - VMM_STACK_SIZE, VMM_STACK_SIZE, PAGE_USER_DATA);
    for (uint64_t i = 0; i < scenario->vmm_segment_count; i++)
        map_segment(space, &scenario->vmm_segments[i]);
    map_file(space, VMM_IMAGE_AT, &scenario->image, &start->image);
    map_file(space, VMM_INITRD_AT, &scenario->initrd, &start->initrd);
    paging_map(space, VMM_RAM_AT, ram_physical, scenario->ram_size, PAGE_USER_DATA);

    start->abi_version = VMM_ABI_VERSION;
    start->record = VMM_RECORD_AT;
    start->ram = VMM_RAM_AT;
    start->ram_size = scenario->ram_size;
    memcpy(start->cmdline, scenario->cmdline, sizeof(start->cmdline));

    paging_switch(space);
    paging_clear_user(VMM_RAM_AT, scenario->ram_size);
    return record;
}
