#include "lib/formats/foreign.h"

#include "lib/formats/elf.h"
#include "lib/string.h"

#define MULTIBOOT_2_MAGIC       "\xd6\x50\x52\xe8"
#define MULTIBOOT_2_SEARCH_SIZE (32 * KIB)
#define MULTIBOOT_2_ALIGNMENT   8

#define INSTEAD "; give the kernel itself, in Multiboot, Linux or PVH format"
#define NO_BIOS ", which needs a BIOS, and Airlock's machine has none" INSTEAD

static const struct {
    uint64_t at;
    const char *magic;
    const char *problem;
} signatures[] = {
    {0x8001, "CD001", "it is a CD image" NO_BIOS},
    {0, "QFI\xfb", "it is a disk image" NO_BIOS},
    {0x1fe, "\x55\xaa", "it is a boot sector or a disk image" NO_BIOS},
    {0, "\x55\xaa", "it is an option ROM" NO_BIOS},
    {0, "MZ",
     "it is a program for UEFI or DOS, and Airlock's machine has neither those nor a BIOS" INSTEAD},
};

static bool has_at(const uint8_t *file, uint64_t size, uint64_t at, const char *magic)
{
    return range_fits(at, strlen(magic), size) && memcmp(file + at, magic, strlen(magic)) == 0;
}

const char *firmware_problem(const uint8_t *file, uint64_t size)
{
    for (size_t i = 0; i < COUNT_OF(signatures) && !has_at(file, size, 0, ELF_MAGIC); i++) {
        if (has_at(file, size, signatures[i].at, signatures[i].magic))
            return signatures[i].problem;
    }
    return NULL;
}

const char *foreign_format_problem(const uint8_t *file, uint64_t size)
{
    struct elf elf;

    for (uint64_t at = 0; at < MULTIBOOT_2_SEARCH_SIZE; at += MULTIBOOT_2_ALIGNMENT) {
        if (has_at(file, size, at, MULTIBOOT_2_MAGIC))
            return "it has a Multiboot 2 header, and Airlock takes only Multiboot 1, Linux and PVH";
    }
    const char *problem = has_at(file, size, 0, ELF_MAGIC) ? elf_read(&elf, file, size) : NULL;
    if (problem != NULL)
        return problem;
    return "it has no Multiboot 1 header in its first 8 KiB, no Linux header and no PVH note, so "
           "it is in no known format";
}
