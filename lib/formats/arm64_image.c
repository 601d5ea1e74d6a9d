#include "lib/formats/arm64_image.h"

#include "abi/vmm.h"

const char *arm64_image_read(struct arm64_image *image, const uint8_t *file, uint64_t size,
                             uint64_t ram_size, uint64_t initrd_size)
{
    const struct elf *elf = &image->elf;
    const char *problem = elf_read(&image->elf, file, size);

    if (problem != NULL)
        return problem;
    if (!elf->is_64_bit || elf->machine != ELF_MACHINE_ARM64)
        return "it is not a 64-bit Arm program";
    if (!range_fits(PAGE_SIZE, initrd_size, ram_size))
        return "its initrd is larger than its RAM";

    uint64_t room = round_down(ram_size - PAGE_SIZE - initrd_size, PAGE_SIZE);
    image->initrd = ARM64_GUEST_RAM + room;
    image->cmdline = ARM64_GUEST_RAM + ram_size - PAGE_SIZE;
    image->entry = 0;
    for (const struct elf_segment *at = elf->segments; at < elf->segments + elf->segment_count;
         at++) {
        if (!range_fits(at->physical_address - ARM64_GUEST_RAM, at->memory_size, room))
            return "a segment lies outside its RAM, which starts at 0x40000000 and ends with the "
                   "initrd and one page";
        if (elf->entry - at->virtual_address < at->memory_size)
            image->entry = elf->entry - at->virtual_address + at->physical_address;
    }
    return image->entry == 0 ? "its entry point is in none of its segments" : NULL;
}
