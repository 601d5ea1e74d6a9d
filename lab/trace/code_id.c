#include "lab/trace/code_id.h"

#include "lib/formats/elf.h"

/* FNV-1a: this guards against accidents, and not against forgery. */
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t hash_more(uint64_t hash, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * FNV_PRIME;
    return hash;
}

/* Debug information is left out: it names the folder of the build, and a package may strip it. */
uint64_t code_id(const uint8_t *file, size_t size)
{
    struct elf elf;
    uint64_t hash = FNV_BASIS;

    if (elf_read(&elf, file, size) != NULL)
        return hash_more(hash, file, size);
    for (size_t i = 0; i < elf.segment_count; i++) {
        const struct elf_segment *segment = &elf.segments[i];
        if (segment->executable)
            hash = hash_more(hash ^ segment->virtual_address, file + segment->file_offset,
                             segment->file_size);
    }
    return hash;
}
