/* Follows the Multiboot Specification 0.6.96, "OS image format". */
#include "lib/formats/multiboot_image.h"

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
    const char *problem = "it has no Multiboot 1 header in its first 8 KiB and no Linux header, so "
                          "it is in no known format";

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
    return problem;
}

static const char *read_address_fields(struct multiboot_image *image, const uint8_t *file,
                                       uint64_t size, uint64_t header_offset)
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
    image->segments[0] = (struct multiboot_segment){
        .address = start,
        .memory_size = bss_end - start,
        .file_offset = file_offset,
        .file_size = load_end - start,
    };
    return NULL;
}

static const char *read_elf(struct multiboot_image *image, const uint8_t *file, uint64_t size)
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
    image->segment_count = elf.segment_count;
    for (size_t i = 0; i < elf.segment_count; i++) {
        const struct elf_segment *segment = &elf.segments[i];
        image->segments[i] = (struct multiboot_segment){
            .address = segment->physical_address,
            .memory_size = segment->memory_size,
            .file_offset = segment->file_offset,
            .file_size = segment->file_size,
        };

        /* A higher-half kernel names its entry by virtual address, but starts with paging off. */
        uint64_t entry_offset = elf.entry - segment->virtual_address;
        if (segment->executable && entry_offset < segment->file_size)
            image->entry = segment->physical_address + entry_offset;
    }
    return NULL;
}

/* Gaps between segments count as the image's: some kernels keep a stack there. */
static const char *plan_memory(struct multiboot_image *image, uint64_t ram_size,
                               uint64_t initrd_size)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;

    for (size_t i = 0; i < image->segment_count; i++) {
        const struct multiboot_segment *segment = &image->segments[i];
        start = MIN(start, segment->address);
        end = MAX(end, segment->address + segment->memory_size);
    }
    if (end > ram_size)
        return "it does not fit in the guest's memory";
    if (image->entry >= ram_size)
        return "it has its entry point outside the guest's memory";

    uint64_t next = round_up(MAX(end, MULTIBOOT_UPPER_MEMORY), PAGE_SIZE);
    image->boot_area = MULTIBOOT_BOOT_AREA;
    if (start < MULTIBOOT_BOOT_AREA + MULTIBOOT_BOOT_AREA_SIZE && end > MULTIBOOT_BOOT_AREA) {
        image->boot_area = next;
        next += MULTIBOOT_BOOT_AREA_SIZE;
    }
    if (next > ram_size)
        return "it leaves no room in the guest's memory for the boot information";

    image->initrd_address = next;
    if (!range_fits(next, initrd_size, ram_size))
        return "it leaves no room in the guest's memory for the initrd";
    return NULL;
}

const char *multiboot_read(struct multiboot_image *image, const uint8_t *file, uint64_t size,
                           uint64_t ram_size, uint64_t initrd_size)
{
    struct header header;
    uint64_t header_offset = 0;

    if (size == 0)
        return "it is empty";
    const char *problem = find_header(&header, &header_offset, file, size);
    if (problem != NULL)
        return problem;

    if (header.flags & HEADER_HAS_ADDRESSES)
        problem = read_address_fields(image, file, size, header_offset);
    else
        problem = read_elf(image, file, size);
    if (problem != NULL)
        return problem;

    /* The guest is told its addresses in 32 bits. */
    return plan_memory(image, MIN(ram_size, UINT32_MAX), initrd_size);
}
