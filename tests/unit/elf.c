#include "lib/formats/elf.h"
#include "tests/unit/elf_sample.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static struct sample file;
static struct elf elf;

static void reset(void)
{
    file = elf_sample();
}

static const char *read_file(void)
{
    return elf_read(&elf, (const uint8_t *)&file, sizeof(file));
}

#define assert_refused(change, cause)                                                              \
    do {                                                                                           \
        reset();                                                                                   \
        change;                                                                                    \
        assert_contains(read_file(), cause);                                                       \
    } while (0)

static int set_up(void **state)
{
    (void)state;
    reset();
    return 0;
}

TEST_AFTER_SET_UP(reads_32_bit_files)
{
    file.segments[0].p_vaddr = 0xc0100000;
    assert_null(read_file());
    assert_false(elf.is_64_bit);
    assert_int_equal(elf.machine, ELF_MACHINE_I386);
    assert_int_equal(elf.entry, 0x100004);
    assert_int_equal(elf.segment_count, 1);
    assert_int_equal(elf.segments[0].virtual_address, 0xc0100000);
    assert_int_equal(elf.segments[0].physical_address, 0x100000);
    assert_int_equal(elf.segments[0].file_offset, offsetof(struct sample, code));
    assert_int_equal(elf.segments[0].file_size, 16);
    assert_int_equal(elf.segments[0].memory_size, 0x1800);
    assert_true(elf.segments[0].executable && !elf.segments[0].writable);
}

TEST_AFTER_SET_UP(reads_64_bit_files)
{
    struct {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
    } wide = {
        {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
         .e_type = ET_EXEC,
         .e_machine = EM_X86_64,
         .e_entry = BIT(40),
         .e_phoff = sizeof(Elf64_Ehdr),
         .e_phentsize = sizeof(Elf64_Phdr),
         .e_phnum = 1},
        {PT_LOAD, PF_W, 8, BIT(41), BIT(42), 16, BIT(33), 0},
    };
    assert_null(elf_read(&elf, (const uint8_t *)&wide, sizeof(wide)));
    assert_true(elf.is_64_bit && elf.segments[0].writable && !elf.segments[0].executable);
    assert_int_equal(elf.entry, BIT(40));
    assert_int_equal(elf.segments[0].virtual_address, BIT(41));
    assert_int_equal(elf.segments[0].physical_address, BIT(42));
    assert_int_equal(elf.segments[0].memory_size, BIT(33));

    wide.segment.p_offset = UINT64_MAX - 7;
    assert_contains(elf_read(&elf, (const uint8_t *)&wide, sizeof(wide)), "cut off");
}

TEST_AFTER_SET_UP(keeps_only_segments_that_take_memory)
{
    file.header.e_phnum = 4;
    file.segments[1] = (Elf32_Phdr){.p_type = PT_NOTE, .p_memsz = 4};
    file.segments[2] = (Elf32_Phdr){.p_type = PT_LOAD};
    file.segments[3] = (Elf32_Phdr){.p_type = PT_LOAD, .p_offset = 0x9000, .p_memsz = 4};
    assert_null(read_file());
    assert_int_equal(elf.segment_count, 2);
}

TEST_AFTER_SET_UP(names_what_is_wrong)
{
    assert_refused(file.header.e_ident[1] = 'e', "not an ELF file");
    assert_refused(file.header.e_ident[EI_CLASS] = 3, "32 or 64 bits");
    assert_refused(file.header.e_ident[EI_DATA] = ELFDATA2MSB, "little-endian");
    assert_refused(file.header.e_type = ET_DYN, "fixed addresses");
    assert_refused(file.header.e_phentsize = 8, "program headers");
    assert_refused(file.header.e_phoff = UINT32_MAX, "program headers");
    assert_refused(file.header.e_phnum = 0, "no loadable");
    assert_refused(file.segments[0].p_filesz = 17, "past the end");
    assert_refused(file.segments[0].p_memsz = 15, "larger in the file");
}

TEST_AFTER_SET_UP(takes_16_segments_and_no_more)
{
    for (size_t i = 1; i < COUNT_OF(file.segments); i++)
        file.segments[i] = file.segments[0];
    file.header.e_phnum = ELF_MAX_SEGMENTS;
    assert_null(read_file());
    file.header.e_phnum++;
    assert_contains(read_file(), "more than 16");
}

TEST_AFTER_SET_UP(never_reads_past_a_cut)
{
    for (size_t size = 1; size < sizeof(file); size++) {
        uint8_t *cut = malloc(size);
        memcpy(cut, &file, size);
        assert_non_null(elf_read(&elf, cut, size));
        free(cut);
    }
}
