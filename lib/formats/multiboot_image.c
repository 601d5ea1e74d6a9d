/* Follows the Multiboot Specification 0.6.96, "OS image format". */
#include "lib/formats/multiboot_image.h"

#include "lib/formats/foreign.h"
#include "lib/string.h"

#define HEADER_MAGIC       0x1badb002
#define HEADER_SEARCH_SIZE (8 * KIB)
#define HEADER_ALIGNMENT   4

/*
 * No other flag changes anything: modules are always page-aligned, the memory sizes are always
 * given, and a guest that asks for a video mode boots without one, as it does on QEMU.
 */
#define HEADER_HAS_ADDRESSES BIT(16)

struct header {
    uint32_t magic;
    uint32_t flags;
    uint32_t checksum;
};

/* These follow the header if it has HEADER_HAS_ADDRESSES. */
struct address_fields {
    uint32_t header;
    uint32_t load_start;
    uint32_t load_end; /* 0 loads the rest of the file */
    uint32_t bss_end;  /* 0 if there is no bss */
    uint32_t entry;
};

static const char *find_header(struct header *header, uint64_t *offset, const uint8_t *file,
                               uint64_t size)
{
    const char *problem = NULL;

    for (uint64_t at = 0; at + sizeof(*header) <= MIN(size, HEADER_SEARCH_SIZE);
         at += HEADER_ALIGNMENT) {
        memcpy(header, file + at, sizeof(*header));
        if (header->magic != HEADER_MAGIC)
            continue;
        if (header->magic + header->flags + header->checksum == 0) {
            *offset = at;
            return NULL;
        }
        problem = "it has a Multiboot header with a wrong checksum";
    }
    return problem != NULL ? problem : foreign_format_problem(file, size);
}

static const char *read_address_fields(struct placement *image, const uint8_t *file, uint64_t size,
                                       uint64_t header_offset)
{
    struct address_fields fields;
    uint64_t fields_offset = header_offset + sizeof(struct header);

    if (!range_fits(fields_offset, sizeof(fields), size))
        return "it is cut off inside its Multiboot header";
    memcpy(&fields, file + fields_offset, sizeof(fields));

    uint64_t start = fields.load_start;
    if (fields.header < start || fields.header - start > header_offset)
        return "it has a Multiboot load address that does not match its header's place";

    uint64_t file_offset = header_offset - (fields.header - start);
    uint64_t load_end = fields.load_end != 0 ? fields.load_end : start + size - file_offset;
    uint64_t bss_end = fields.bss_end != 0 ? fields.bss_end : load_end;
    if (load_end <= start || bss_end < load_end)
        return "it has Multiboot load, end and bss addresses that are out of order";
    if (!range_fits(file_offset, load_end - start, size))
        return "it is cut off: its Multiboot header loads more than the file holds";

    image->entry = fields.entry;
    image->segment_count = 1;
    image->segments[0] = (struct placed_segment){
        .address = start,
        .memory_size = bss_end - start,
        .file_offset = file_offset,
        .file_size = load_end - start,
    };
    return NULL;
}

static const char *read_elf(struct placement *image, const uint8_t *file, uint64_t size)
{
    struct elf elf;
    const char *problem = elf_read(&elf, file, size);

    if (problem != NULL)
        return problem;
    if (elf.is_64_bit)
        return "it is a 64-bit ELF file, and Multiboot 1 takes only 32-bit ones";
    if (elf.machine != ELF_MACHINE_I386)
        return "it is not an ELF file for i386";

    image->entry = elf.entry;
    placement_take_segments(image, &elf);
    for (size_t i = 0; i < elf.segment_count; i++) {
        const struct elf_segment *segment = &elf.segments[i];

        /* A higher-half kernel names its entry by virtual address, but starts with paging off. */
        uint64_t entry_offset = elf.entry - segment->virtual_address;
        if (segment->executable && entry_offset < segment->file_size)
            image->entry = segment->physical_address + entry_offset;
    }
    return NULL;
}

static const char *read_image(struct placement *image, const uint8_t *file, uint64_t size)
{
    struct header header = {0};
    uint64_t header_offset = 0;

    if (size == 0)
        return "it is empty";
    const char *problem = find_header(&header, &header_offset, file, size);
    if (problem != NULL)
        return problem;
    if (header.flags & HEADER_HAS_ADDRESSES)
        return read_address_fields(image, file, size, header_offset);
    return read_elf(image, file, size);
}

/* A disk image may show the header of a kernel that lies on it. */
const char *multiboot_read(struct placement *image, const uint8_t *file, uint64_t size,
                           uint64_t ram_size, uint64_t initrd_size)
{
    const char *problem = read_image(image, file, size);

    if (problem == NULL)
        return placement_plan(image, ram_size, initrd_size);

    const char *needs_firmware = firmware_problem(file, size);
    return needs_firmware != NULL ? needs_firmware : problem;
}

bool multiboot_recognise(const uint8_t *file, uint64_t size)
{
    struct placement image;
    return read_image(&image, file, size) == NULL;
}
