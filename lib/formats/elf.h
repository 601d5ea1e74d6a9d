/* Reads the loadable segments and the notes of a little-endian ELF executable, 32-bit or 64-bit. */
#ifndef LIB_FORMATS_ELF_H
#define LIB_FORMATS_ELF_H

#include "lib/base.h"

#define ELF_MAGIC        "\177ELF"
#define ELF_MAX_SEGMENTS 16

enum elf_machine {
    ELF_MACHINE_I386 = 3,
    ELF_MACHINE_X86_64 = 62,
    ELF_MACHINE_ARM64 = 183,
};

struct elf_segment {
    uint64_t virtual_address;
    uint64_t physical_address;
    uint64_t memory_size; /* never 0 */
    uint64_t file_offset; /* file_size bytes from here lie inside the file */
    uint64_t file_size;   /* at most memory_size */
    bool writable;
    bool executable;
};

struct elf {
    bool is_64_bit;
    uint16_t machine;
    uint64_t entry;
    size_t segment_count; /* at least 1 */
    struct elf_segment segments[ELF_MAX_SEGMENTS];
};

/* Returns NULL, or what is wrong with the file. */
const char *elf_read(struct elf *elf, const uint8_t *file, uint64_t size);

/* In a file that elf_read accepts: the content of the first note of that owner and type, or NULL.
 */
const uint8_t *elf_find_note(const uint8_t *file, uint64_t size, const char *owner, uint32_t type,
                             uint32_t *content_size);

#endif
