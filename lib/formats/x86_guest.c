/* The note is that of Xen's "x86/HVM direct boot ABI". */
#include "lib/formats/x86_guest.h"

#include "lib/formats/linux_image.h"
#include "lib/formats/multiboot_image.h"
#include "lib/string.h"

#define XEN_NOTE_PVH_ENTRY    18
#define LINUX_NOTE_BUILD_SALT 0x100

/* A sound Multiboot header wins over a note, as it does in QEMU. */
enum x86_format x86_format_of(const uint8_t *file, uint64_t size)
{
    struct elf elf;
    uint32_t note_size;

    if (linux_image_recognise(file, size))
        return X86_FORMAT_LINUX;
    if (!multiboot_recognise(file, size) && elf_read(&elf, file, size) == NULL &&
        elf_find_note(file, size, "Xen", XEN_NOTE_PVH_ENTRY, &note_size) != NULL)
        return X86_FORMAT_PVH;
    return X86_FORMAT_MULTIBOOT;
}

const char *pvh_read(struct placement *image, const uint8_t *file, uint64_t size, uint64_t ram_size,
                     uint64_t initrd_size)
{
    struct elf elf;
    uint32_t note_size;
    const uint8_t *note = elf_find_note(file, size, "Xen", XEN_NOTE_PVH_ENTRY, &note_size);

    elf_read(&elf, file, size);
    if (elf.machine != ELF_MACHINE_I386 && elf.machine != ELF_MACHINE_X86_64)
        return "it is not an ELF file for x86";
    if (note_size != sizeof(uint32_t) && note_size != sizeof(uint64_t))
        return "its PVH note does not hold an address of 4 or 8 bytes";
    image->entry = 0;
    memcpy(&image->entry, note, sizeof(uint32_t)); /* any high half is that of a virtual address */
    placement_take_segments(image, &elf);
    return placement_plan(image, ram_size, initrd_size);
}

bool pvh_is_linux(const uint8_t *file, uint64_t size)
{
    uint32_t note_size;
    return elf_find_note(file, size, "Linux", LINUX_NOTE_BUILD_SALT, &note_size) != NULL;
}
