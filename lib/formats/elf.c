/* Field positions are those of the System V ABI, "ELF Header", "Program Header" and "Note Section".
 */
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
    SEGMENT_NOTES = 4,
    NOTE_ALIGNMENT = 4,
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

struct table {
    const struct layout *layout;
    uint64_t at, stride, count;
};

static struct table program_headers(const uint8_t *file)
{
    const struct layout *layout = file[CLASS_AT] == CLASS_64 ? &layout_64 : &layout_32;

    return (struct table){layout, field(file + layout->table_at, layout->word),
                          field(file + layout->stride_at, sizeof(uint16_t)),
                          field(file + layout->count_at, sizeof(uint16_t))};
}

static const char *read_segments(struct elf *elf, const uint8_t *file, uint64_t size)
{
    struct table table = program_headers(file);

    if (table.stride < table.layout->segment_size ||
        !range_fits(table.at, table.stride * table.count, size))
        return "its ELF program headers are cut off";

    for (uint64_t i = 0; i < table.count; i++) {
        const uint8_t *header = file + table.at + i * table.stride;
        struct elf_segment segment = read_segment(header, table.layout);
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
    if (size < strlen(ELF_MAGIC) || memcmp(file, ELF_MAGIC, strlen(ELF_MAGIC)) != 0)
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

static const uint8_t *find_among(const uint8_t *notes, uint64_t size, const char *owner,
                                 uint32_t type, uint32_t *content_size)
{
    struct {
        uint32_t owner_size, content_size, type;
    } note;

    for (uint64_t at = 0; range_fits(at, sizeof(note), size);) {
        memcpy(&note, notes + at, sizeof(note));
        uint64_t content = at + sizeof(note) + round_up(note.owner_size, NOTE_ALIGNMENT);
        if (!range_fits(content, note.content_size, size))
            break;
        *content_size = note.content_size;
        if (note.type == type && note.owner_size == strlen(owner) + 1 &&
            memcmp(notes + at + sizeof(note), owner, note.owner_size) == 0)
            return notes + content;
        at = content + round_up(note.content_size, NOTE_ALIGNMENT);
    }
    return NULL;
}

const uint8_t *elf_find_note(const uint8_t *file, uint64_t size, const char *owner, uint32_t type,
                             uint32_t *content_size)
{
    struct table table = program_headers(file);
    const uint8_t *found = NULL;

    for (uint64_t i = 0; i < table.count && found == NULL; i++) {
        const uint8_t *header = file + table.at + i * table.stride;
        struct elf_segment notes = read_segment(header, table.layout);
        if (field(header, sizeof(uint32_t)) == SEGMENT_NOTES &&
            range_fits(notes.file_offset, notes.file_size, size))
            found =
                find_among(file + notes.file_offset, notes.file_size, owner, type, content_size);
    }
    return found;
}
