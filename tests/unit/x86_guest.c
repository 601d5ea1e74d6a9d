/* Which format a file is taken for, a PVH guest's plan, and what is said of files in none. */
#include "lib/formats/x86_guest.h"
#include "lib/formats/multiboot_image.h"
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/x86/pvh.h"

#include <elf.h>

#define ENTRY 0x100040

struct note {
    Elf64_Nhdr header;
    char owner[8];
    uint32_t content;
};

static struct file {
    Elf64_Ehdr header;
    Elf64_Phdr load, notes;
    struct note linux_note;
    struct {
        Elf64_Nhdr header;
        char owner[4];
        uint32_t entry[2];
    } pvh;
    uint32_t multiboot[3];
} file;

static const uint8_t *const bytes = (const uint8_t *)&file;

static int set_up(void **state)
{
    (void)state;
    fake_reset();
    file = (struct file){
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                   .e_type = ET_EXEC,
                   .e_machine = EM_X86_64,
                   .e_phoff = offsetof(struct file, load),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 2},
        .load = {.p_type = PT_LOAD, .p_paddr = MIB, .p_filesz = sizeof(file), .p_memsz = MIB},
        .notes = {.p_type = PT_NOTE,
                  .p_offset = offsetof(struct file, linux_note),
                  .p_filesz = sizeof(file.linux_note) + sizeof(file.pvh)},
        .linux_note = {{6, 1, 0x100}, "Linux", 0},
        .pvh = {{4, 8, 18}, "Xen", {ENTRY}},
    };
    return 0;
}

static const char *problem(uint64_t ram_size)
{
    struct placement image;
    const char *text = x86_format_of(bytes, sizeof(file)) == X86_FORMAT_PVH
                           ? pvh_read(&image, bytes, sizeof(file), ram_size, 0)
                           : multiboot_read(&image, bytes, sizeof(file), ram_size, 0);
    return text != NULL ? text : "none";
}

static const char *cmdline_given(void)
{
    pvh_load(&(struct vmm_start){.ram_size = RAM_SIZE,
                                 .image = {(uintptr_t)&file, sizeof(file), ""},
                                 .cmdline = "quiet",
                                 .ticks_per_second = 5000});
    assert_int_equal(fake.guest.rip, ENTRY);
    return (const char *)ram + peek(fake.record.gpr[X86_RBX] + 24, 8);
}

TEST_AFTER_SET_UP(only_linux_gets_words_about_its_clocks)
{
    assert_string_equal(cmdline_given(), "tsc_early_khz=5 tsc=reliable no_timer_check quiet");
    file.linux_note.owner[0] = 'M';
    assert_string_equal(cmdline_given(), "quiet");
}

TEST_AFTER_SET_UP(a_note_serves_where_a_multiboot_header_cannot)
{
    memcpy(file.multiboot, (uint32_t[]){0x1badb002, 0, -0x1badb002U}, sizeof(file.multiboot));
    assert_string_equal(problem(RAM_SIZE), "none");
    file.pvh.header.n_type = 17;
    assert_contains(problem(RAM_SIZE), "64-bit ELF file");
}

TEST_AFTER_SET_UP(a_damaged_pvh_file_is_refused_with_the_cause)
{
    assert_contains(problem(2 * MIB - 1), "does not fit");
    file.load.p_paddr = UINT64_MAX - KIB;
    assert_contains(problem(RAM_SIZE), "does not fit");
    file.pvh.header.n_descsz = 2;
    assert_contains(problem(RAM_SIZE), "PVH note does not hold an address");
    file.header.e_machine = EM_RISCV;
    assert_contains(problem(RAM_SIZE), "not an ELF file for x86");
    file.pvh.header.n_descsz = UINT32_MAX;
    assert_contains(problem(RAM_SIZE), "no PVH note");
    file.load.p_filesz++;
    assert_contains(problem(RAM_SIZE), "cut off");
}

TEST(a_file_that_needs_firmware_is_told_so)
{
    static const struct {
        size_t at;
        const char *magic, *words;
    } cases[] = {
        {510, "\x55\xaa", "boot sector or a disk image, which needs a BIOS"},
        {0x8001, "CD001", "CD image, which needs a BIOS"},
        {0, "MZ", "UEFI"},
        {16, "\xd6\x50\x52\xe8", "Multiboot 2"},
    };
    struct placement image;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake_reset();
        memcpy(ram + cases[i].at, cases[i].magic, strlen(cases[i].magic) + 1);
        assert_contains(multiboot_read(&image, ram, 64 * KIB, RAM_SIZE, 0), cases[i].words);
    }
    poke(510, 0xaa55, 2); /* a disk, with a Multiboot kernel on it */
    memcpy(ram + 1024, (uint32_t[]){0x1badb002, 0, -0x1badb002U}, 3 * sizeof(uint32_t));
    assert_contains(multiboot_read(&image, ram, 64 * KIB, RAM_SIZE, 0), "needs a BIOS");
}
