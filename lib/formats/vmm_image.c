#include "lib/formats/vmm_image.h"

#include "abi/boot.h"

#define MAX_MEMORY (256 * MIB)

_Static_assert(ELF_MAX_SEGMENTS <= BOOT_MAX_VMM_SEGMENTS, "the boot record holds every segment");

static uint64_t first_page(const struct elf_segment *segment)
{
    return round_down(segment->virtual_address, PAGE_SIZE);
}

static uint64_t end_page(const struct elf_segment *segment)
{
    return round_up(segment->virtual_address + segment->memory_size, PAGE_SIZE);
}

uint64_t vmm_image_memory(const struct elf *elf)
{
    uint64_t size = 0;
    for (size_t i = 0; i < elf->segment_count; i++)
        size += end_page(&elf->segments[i]) - first_page(&elf->segments[i]);
    return size;
}

const char *vmm_image_read(struct elf *elf, const uint8_t *file, uint64_t size,
                           enum elf_machine machine)
{
    const char *problem = elf_read(elf, file, size);
    if (problem != NULL)
        return problem;
    if (!elf->is_64_bit || elf->machine != machine)
        return machine == ELF_MACHINE_ARM64 ? "it is not a 64-bit Arm program"
                                            : "it is not a 64-bit x86 program";

    bool entry_is_code = false;
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        if (segment->virtual_address < VMM_IMAGE_START ||
            !range_fits(segment->virtual_address, segment->memory_size, VMM_IMAGE_END))
            return "a segment lies outside the addresses from 64 KiB to 1 GiB";
        if (i > 0 && first_page(segment) < end_page(segment - 1))
            return "two segments share a page or are out of order";
        if (segment->writable && segment->executable)
            return "a segment is both writable and executable";
        if (segment->executable && elf->entry - segment->virtual_address < segment->memory_size)
            entry_is_code = true;
    }
    if (!entry_is_code)
        return "its entry point is not in its code";
    return vmm_image_memory(elf) > MAX_MEMORY ? "it needs more than 256 MiB of memory" : NULL;
}
