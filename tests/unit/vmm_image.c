/* Ring 0 maps a VMM's segments without looking at them, so the loader must refuse every bad one. */
#include "lib/formats/vmm_image.h"
#include "abi/vmm.h"
#include "tests/unit/elf_sample.h"
#include "tests/unit/unit.h"

#define CODE_AT UINT64_C(0x400000)
#define DATA_AT UINT64_C(0x401000)

static struct file {
    Elf64_Ehdr header;
    Elf64_Phdr code, data;
} file;

static struct elf elf;

static void reset(void)
{
    file = (struct file){
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_EXEC,
                   .e_machine = EM_X86_64,
                   .e_entry = CODE_AT,
                   .e_phoff = offsetof(struct file, code),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 2},
        .code = {.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = CODE_AT, .p_memsz = 16},
        .data = {.p_type = PT_LOAD, .p_flags = PF_R | PF_W, .p_vaddr = DATA_AT, .p_memsz = 16},
    };
}

static const char *problem(void)
{
    return vmm_image_read(&elf, (const uint8_t *)&file, sizeof(file), ELF_MACHINE_X86_64);
}

TEST(memory_is_counted_in_whole_pages)
{
    reset();
    assert_null(problem());
    assert_int_equal(vmm_image_memory(&elf), 2 * PAGE_SIZE);
    file.data.p_vaddr += PAGE_SIZE - 1;
    assert_null(problem());
    assert_int_equal(vmm_image_memory(&elf), 3 * PAGE_SIZE);
}

TEST(it_must_be_an_x86_64_elf_file)
{
    struct sample narrow = elf_sample();

    narrow.header.e_machine = EM_X86_64;
    assert_contains(
        vmm_image_read(&elf, (const uint8_t *)&narrow, sizeof(narrow), ELF_MACHINE_X86_64),
        "not a 64-bit");
    reset();
    file.header.e_machine = EM_AARCH64;
    assert_contains(problem(), "not a 64-bit x86");
    file.header.e_ident[EI_MAG0] = 0;
    assert_contains(problem(), "not an ELF file");
}

TEST(segments_may_reach_both_limits_but_pass_neither)
{
    reset();
    file.header.e_entry = file.code.p_vaddr = VMM_IMAGE_START;
    file.data.p_vaddr = VMM_IMAGE_END - file.data.p_memsz;
    assert_null(problem());

    file.data.p_memsz++;
    assert_contains(problem(), "outside the addresses");
    file.data.p_memsz--;
    file.code.p_vaddr--;
    assert_contains(problem(), "outside the addresses");
}

TEST(a_segment_cannot_wrap_round_or_lie_in_the_hypervisor)
{
    reset();
    file.data.p_memsz = 16 - DATA_AT;
    assert_contains(problem(), "outside the addresses");
    reset();
    file.data.p_vaddr = UINT64_C(0xffffffff80000000);
    assert_contains(problem(), "outside the addresses");
}

TEST(segments_share_no_page_and_come_in_order)
{
    reset();
    file.data.p_vaddr = DATA_AT - 16;
    assert_contains(problem(), "share a page");
    file.data.p_vaddr = CODE_AT - PAGE_SIZE;
    assert_contains(problem(), "out of order");
}

TEST(no_segment_is_writable_and_executable)
{
    reset();
    file.code.p_flags |= PF_W;
    assert_contains(problem(), "both writable and executable");
    reset();
    file.data.p_flags |= PF_X;
    assert_contains(problem(), "both writable and executable");
}

TEST(the_entry_point_lies_in_code)
{
    static const uint64_t bad[] = {0, CODE_AT - 1, CODE_AT + 16, DATA_AT, UINT64_MAX};

    reset();
    file.header.e_entry = CODE_AT + 15;
    assert_null(problem());
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        file.header.e_entry = bad[i];
        assert_contains(problem(), "entry point");
    }
}

TEST(it_may_take_256_mib_and_no_more)
{
    reset();
    file.data.p_memsz = 256 * MIB - PAGE_SIZE;
    assert_null(problem());
    file.data.p_memsz++;
    assert_contains(problem(), "more than 256 MiB");
}
