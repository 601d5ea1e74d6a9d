#include "lib/formats/placement.h"

void placement_take_segments(struct placement *image, const struct elf *elf)
{
    image->segment_count = elf->segment_count;
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        image->segments[i] = (struct placed_segment){
            .address = segment->physical_address,
            .memory_size = segment->memory_size,
            .file_offset = segment->file_offset,
            .file_size = segment->file_size,
        };
    }
}

/* Gaps between segments count as the image's: some kernels keep a stack there. */
const char *placement_plan(struct placement *image, uint64_t ram_size, uint64_t initrd_size)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;

    ram_size = MIN(ram_size, UINT32_MAX); /* the guest is told its addresses in 32 bits */
    for (size_t i = 0; i < image->segment_count; i++) {
        const struct placed_segment *segment = &image->segments[i];
        if (!range_fits(segment->address, segment->memory_size, ram_size))
            return "it does not fit in the guest's memory";
        start = MIN(start, segment->address);
        end = MAX(end, segment->address + segment->memory_size);
    }
    if (image->entry >= ram_size)
        return "it has its entry point outside the guest's memory";

    uint64_t next = round_up(MAX(end, UPPER_MEMORY), PAGE_SIZE);
    image->boot_area = BOOT_AREA;
    if (start < BOOT_AREA + BOOT_AREA_SIZE && end > BOOT_AREA) {
        image->boot_area = next;
        next += BOOT_AREA_SIZE;
    }
    if (next > ram_size)
        return "it leaves no room in the guest's memory for the boot information";

    image->initrd_address = next;
    if (!range_fits(next, initrd_size, ram_size))
        return "it leaves no room in the guest's memory for the initrd";
    return NULL;
}
