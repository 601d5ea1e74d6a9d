#include "lib/formats/multiboot_image.h"
#include "tests/unit/elf_sample.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define HEADER_AT offsetof(struct sample, magic)
#define RAM_SIZE  (2 * MIB)

static struct sample file;
static struct placement image;
static uint64_t initrd_size;

static void reset(void)
{
    file = elf_sample();
    initrd_size = 0;
}

/* Loads from 8 bytes before the header. */
static void use_address_fields(void)
{
    file.flags = BIT(16);
    file.checksum -= file.flags;
    file.load_start = 0x180000;
    file.header_address = 0x180008;
    file.entry = 0x180028;
}

static const char *read_file(void)
{
    return multiboot_read(&image, (const uint8_t *)&file, sizeof(file), RAM_SIZE, initrd_size);
}

#define assert_refused(change, cause)                                                              \
    do {                                                                                           \
        reset();                                                                                   \
        change;                                                                                    \
        assert_contains(read_file(), cause);                                                       \
    } while (0)
#define assert_fields_refused(change, cause) assert_refused((use_address_fields(), change), cause)

static int set_up(void **state)
{
    (void)state;
    reset();
    return 0;
}

TEST_AFTER_SET_UP(a_higher_half_kernel_starts_at_its_physical_address)
{
    file.segments[0].p_vaddr = 0xc0100000;
    file.header.e_entry = 0xc0100008;
    assert_null(read_file());
    assert_int_equal(image.segments[0].address, 0x100000);
    assert_int_equal(image.entry, 0x100008);

    file.header.e_entry = 0x100002;
    assert_null(read_file());
    assert_int_equal(image.entry, 0x100002);
}

TEST_AFTER_SET_UP(address_fields_overrule_the_elf_headers)
{
    use_address_fields();
    assert_null(read_file());
    assert_int_equal(image.entry, 0x180028);
    assert_int_equal(image.segments[0].address, 0x180000);
    assert_int_equal(image.segments[0].file_offset, HEADER_AT - 8);
    assert_int_equal(image.segments[0].file_size, sizeof(file) - HEADER_AT + 8);

    file.load_end = 0x180030;
    file.bss_end = 0x184001;
    assert_null(read_file());
    assert_int_equal(image.segments[0].file_size, 0x30);
    assert_int_equal(image.initrd_address, 0x185000);
}

TEST_AFTER_SET_UP(the_header_is_aligned_and_within_8_kib)
{
    static uint8_t big[9 * KIB];
    static const struct {
        size_t at;
        bool found;
    } places[] = {{8180, true}, {8184, false}, {4098, false}};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        memset(big, 0, sizeof(big));
        memcpy(big, &file, HEADER_AT + 4); /* leaves a decoy: the magic without its checksum */
        memcpy(big + places[i].at, (const uint8_t *)&file + HEADER_AT, 12);
        assert_int_equal(!multiboot_read(&image, big, sizeof(big), RAM_SIZE, 0), places[i].found);
    }
}

TEST_AFTER_SET_UP(the_boot_area_and_initrd_avoid_the_image)
{
    initrd_size = RAM_SIZE - 0x102000;
    assert_null(read_file());
    assert_int_equal(image.boot_area, BOOT_AREA);
    assert_int_equal(image.initrd_address, 0x102000);

    initrd_size = 1;
    file.segments[0].p_paddr = BOOT_AREA;
    assert_null(read_file());
    assert_int_equal(image.boot_area, MIB);
    assert_int_equal(image.initrd_address, MIB + BOOT_AREA_SIZE);
}

TEST_AFTER_SET_UP(names_what_is_wrong)
{
    assert_contains(multiboot_read(&image, NULL, 0, RAM_SIZE, 0), "empty");
    assert_refused(file.magic = 0, "no Multiboot 1 header");
    assert_refused(file.checksum++, "checksum");
    assert_refused(file.header.e_ident[0] = 0, "not an ELF file");
    assert_refused(file.header.e_machine = EM_ARM, "i386");
    assert_refused(file.header.e_entry = RAM_SIZE, "entry point");
    assert_refused(file.segments[0].p_memsz = MIB + 1, "does not fit");
    assert_refused(file.segments[0].p_paddr = 0xfffff000, "does not fit");
    assert_refused((file.segments[0].p_paddr = 0, file.segments[0].p_memsz = RAM_SIZE),
                   "boot information");
    assert_refused(initrd_size = RAM_SIZE - 0x101fff, "initrd");
    assert_refused(initrd_size = UINT64_MAX, "initrd");

    assert_fields_refused(file.load_start = 0x18000c, "load address");
    assert_fields_refused(file.load_start = 0x100000, "load address");
    assert_fields_refused(file.load_end = 0x17ffff, "out of order");
    assert_fields_refused(file.bss_end = 0x180001, "out of order");
    assert_fields_refused(file.load_end = 0x181000, "cut off");
    assert_fields_refused(file.bss_end = UINT32_MAX, "does not fit");
}

TEST_AFTER_SET_UP(a_64_bit_elf_file_is_refused)
{
    const Elf64_Ehdr header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                               .e_type = ET_EXEC,
                               .e_phoff = sizeof(header),
                               .e_phentsize = sizeof(Elf64_Phdr),
                               .e_phnum = 1};
    const Elf64_Phdr segment = {.p_type = PT_LOAD, .p_memsz = 1};
    memcpy(&file, &header, sizeof(header));
    memcpy((uint8_t *)&file + sizeof(header), &segment, sizeof(segment));
    assert_contains(read_file(), "64-bit");
}

TEST_AFTER_SET_UP(never_reads_past_a_cut)
{
    use_address_fields();
    file.load_end = (uint32_t)(file.header_address + sizeof(file) - HEADER_AT);
    for (size_t size = 1; size <= sizeof(file); size++) {
        uint8_t *cut = malloc(size);
        memcpy(cut, &file, size);
        assert_int_equal(!multiboot_read(&image, cut, size, RAM_SIZE, 0), size == sizeof(file));
        free(cut);
    }
}
