/* Field positions are those of the System V ABI, "ELF Header" and "Program Header". */
#include "lib/formats/elf.h"

#include "lib/string.h"

enum {
    CLASS_AT = 4,
    CLASS_32 = 1,
    CLASS_64 = 2,
    BYTE_ORDER_AT = 5,
    LITTLE_END_FIRST = 1,
    TYPE_AT = 16,
    TYPE_EXECUTABLE = 2,
    MACHINE_AT = 18,
    ENTRY_AT = 24,
    LONGEST_HEADER = 64,
    SEGMENT_LOADABLE = 1,
    SEGMENT_EXECUTABLE = 1,
    SEGMENT_WRITABLE = 2,
};

/* Where the two classes differ: the size of an address, and the offsets that follow from it. */
struct layout {
    uint8_t word;
    uint8_t table_at, stride_at, count_at;
    uint8_t segment_size, flags_at, offset_at;
};

static const struct layout layout_32 = {4, 28, 42, 44, 32, 24, 4};
static const struct layout layout_64 = {8, 32, 54, 56, 56, 4, 8};

static uint64_t field(const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, at, size);
    return value;
}

static struct elf_segment read_segment(const uint8_t *header, const struct layout *layout)
{
    const uint8_t *words = header + layout->offset_at;
    size_t word = layout->word;
    uint64_t flags = field(header + layout->flags_at, sizeof(uint32_t));
    return (struct elf_segment){
        .file_offset = field(words, word),
        .virtual_address = field(words + word, word),
        .physical_address = field(words + 2 * word, word),
        .file_size = field(words + 3 * word, word),
        .memory_size = field(words + 4 * word, word),
        .writable = flags & SEGMENT_WRITABLE,
        .executable = flags & SEGMENT_EXECUTABLE,
    };
}

static const char *read_segments(struct elf *elf, const uint8_t *file, uint64_t size)
{
    const struct layout *layout = elf->is_64_bit ? &layout_64 : &layout_32;
    uint64_t table = field(file + layout->table_at, layout->word);
    uint64_t stride = field(file + layout->stride_at, sizeof(uint16_t));
    uint64_t count = field(file + layout->count_at, sizeof(uint16_t));

    if (stride < layout->segment_size || !range_fits(table, stride * count, size))
        return "its ELF program headers are cut off";

    for (uint64_t i = 0; i < count; i++) {
        const uint8_t *header = file + table + i * stride;
        struct elf_segment segment = read_segment(header, layout);
        if (field(header, sizeof(uint32_t)) != SEGMENT_LOADABLE || segment.memory_size == 0)
            continue;
        if (segment.file_size == 0)
            segment.file_offset = 0; /* linkers may point an empty segment past the end */
        if (!range_fits(segment.file_offset, segment.file_size, size))
            return "it is cut off: an ELF segment reaches past the end of the file";
        if (segment.file_size > segment.memory_size)
            return "an ELF segment is larger in the file than in memory";
        if (elf->segment_count == ELF_MAX_SEGMENTS)
            return "it has more than 16 loadable ELF segments";
        elf->segments[elf->segment_count++] = segment;
    }
    return elf->segment_count == 0 ? "it has no loadable ELF segment" : NULL;
}

const char *elf_read(struct elf *elf, const uint8_t *file, uint64_t size)
{
    static const uint8_t magic[] = {0x7f, 'E', 'L', 'F'};

    if (size < sizeof(magic) || memcmp(file, magic, sizeof(magic)) != 0)
        return "it is not an ELF file";
    if (size < LONGEST_HEADER)
        return "its ELF header is cut off";
    if ((file[CLASS_AT] != CLASS_32 && file[CLASS_AT] != CLASS_64) ||
        file[BYTE_ORDER_AT] != LITTLE_END_FIRST)
        return "it is not a little-endian ELF file of 32 or 64 bits";
    if (field(file + TYPE_AT, sizeof(uint16_t)) != TYPE_EXECUTABLE)
        return "it is not an ELF executable with fixed addresses";

    elf->is_64_bit = file[CLASS_AT] == CLASS_64;
    elf->machine = (uint16_t)field(file + MACHINE_AT, sizeof(uint16_t));
    elf->entry = field(file + ENTRY_AT, elf->is_64_bit ? layout_64.word : layout_32.word);
    elf->segment_count = 0;
    return read_segments(elf, file, size);
}
