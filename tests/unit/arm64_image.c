/* The checks on an arm64 guest's file. */
#include "lib/formats/arm64_image.h"
#include "abi/vmm.h"
#include "tests/unit/unit.h"

#include <elf.h>

#define RAM     (2 * MIB)
#define VIRTUAL UINT64_C(0xffff000000000000)

static struct {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
} file;

static struct arm64_image image;

static const char *problem_of(uint64_t physical, uint64_t size, uint64_t entry,
                              uint64_t initrd_size)
{
    file.header = (Elf64_Ehdr){.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                               .e_type = ET_EXEC,
                               .e_machine = EM_AARCH64,
                               .e_entry = VIRTUAL + entry,
                               .e_phoff = sizeof(file.header),
                               .e_phentsize = sizeof(file.segment),
                               .e_phnum = 1};
    file.segment =
        (Elf64_Phdr){.p_type = PT_LOAD, .p_vaddr = VIRTUAL, .p_paddr = physical, .p_memsz = size};
    return arm64_image_read(&image, (const uint8_t *)&file, sizeof(file), RAM, initrd_size);
}

TEST(the_entry_point_becomes_physical_and_the_rest_ends_with_ram)
{
    assert_null(problem_of(ARM64_GUEST_RAM + MIB, 16, 8, 1));
    assert_int_equal(image.entry, ARM64_GUEST_RAM + MIB + 8);
    assert_int_equal(image.cmdline, ARM64_GUEST_RAM + RAM - PAGE_SIZE);
    assert_int_equal(image.initrd, image.cmdline - PAGE_SIZE);
    assert_contains(problem_of(ARM64_GUEST_RAM, 16, 16, 0), "entry point");
}

TEST(a_segment_may_fill_ram_up_to_the_initrd)
{
    assert_null(problem_of(ARM64_GUEST_RAM, RAM - 2 * PAGE_SIZE, 0, PAGE_SIZE));
    assert_contains(problem_of(ARM64_GUEST_RAM, RAM - 2 * PAGE_SIZE + 1, 0, PAGE_SIZE), "outside");
    assert_contains(problem_of(ARM64_GUEST_RAM - 1, 16, 0, 0), "outside");
    assert_contains(problem_of(ARM64_GUEST_RAM + 16, UINT64_MAX, 0, 0), "outside");
    assert_contains(problem_of(ARM64_GUEST_RAM, 16, 0, RAM), "initrd is larger");
    assert_contains(problem_of(ARM64_GUEST_RAM, 16, 0, UINT64_MAX), "initrd is larger");
}

TEST(another_machines_program_is_refused)
{
    problem_of(ARM64_GUEST_RAM, 16, 0, 0);
    file.header.e_machine = EM_X86_64;
    assert_contains(arm64_image_read(&image, (const uint8_t *)&file, sizeof(file), RAM, 0),
                    "not a 64-bit Arm program");
}
