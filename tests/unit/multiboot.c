/* Reads the boot information as a guest would, by the offsets in the specification. */
#include "vmm-user/x86/multiboot.h"
#include "tests/unit/elf_sample.h"
#include "tests/unit/fake_hypervisor.h"

static struct sample file;
static struct vmm_start start;

static void reset(void)
{
    fake_reset();
    file = elf_sample();
    start = (struct vmm_start){.ram_size = RAM_SIZE,
                               .image = {(uintptr_t)&file, sizeof(file), "guest.elf"}};
}

static uint64_t info(uint64_t offset)
{
    return peek(fake.record.gpr[X86_RBX] + offset, 4);
}

static const char *text_at(uint64_t address)
{
    return (const char *)ram + address;
}

static int set_up(void **state)
{
    (void)state;
    reset();
    return 0;
}

TEST_AFTER_SET_UP(starts_the_image_in_flat_protected_mode)
{
    multiboot_load(&start);
    assert_string_equal(text_at(0x100000), "the guest's code");
    assert_int_equal(fake.record.gpr[X86_RAX], 0x2badb002);
    assert_int_equal(fake.guest.rip, 0x100004);
    assert_int_equal(fake.guest.rflags, 2);
    assert_int_equal(fake.guest.cr0, 0x11);
    for (unsigned i = X86_ES; i <= X86_GS; i++) {
        assert_int_equal(fake.guest.segment[i].attributes, i == X86_CS ? 0xc09b : 0xc093);
        assert_int_equal(fake.guest.segment[i].selector, i == X86_CS ? 0x08 : 0x10);
        assert_int_equal(fake.guest.segment[i].limit, UINT32_MAX);
    }
    assert_int_equal(fake.guest.segment[X86_TR].attributes, 0x8b);
    assert_int_equal(fake.guest.segment[X86_LDTR].attributes, 0);
    assert_int_equal(fake.guest.gdt.limit, 0x17);
    assert_int_equal(peek(fake.guest.gdt.base + 0x08, 8), 0x00cf9b000000ffff);
    assert_int_equal(peek(fake.guest.gdt.base + 0x10, 8), 0x00cf93000000ffff);
}

TEST_AFTER_SET_UP(describes_the_machine)
{
    static const uint64_t map[][3] = {{0, 0x9fc00, 1}, {0x9fc00, 0x60400, 2}, {MIB, 3 * MIB, 1}};

    multiboot_load(&start);
    assert_int_equal(info(0), 0x24d);
    assert_int_equal(info(4), 639);
    assert_int_equal(info(8), 3072);
    assert_string_equal(text_at(info(16)), "guest.elf ");
    assert_int_equal(info(20), 0);
    assert_string_equal(text_at(info(64)), "Airlock");
    assert_int_equal(info(44), 24 * COUNT_OF(map));
    for (size_t i = 0; i < COUNT_OF(map); i++) {
        uint64_t region = info(48) + 24 * i;
        assert_int_equal(peek(region, 4), 20);
        assert_int_equal(peek(region + 4, 8), map[i][0]);
        assert_int_equal(peek(region + 12, 8), map[i][1]);
        assert_int_equal(peek(region + 20, 4), map[i][2]);
    }
}

TEST_AFTER_SET_UP(the_initrd_is_a_module)
{
    start.initrd = (struct vmm_file){(uintptr_t) "disk", 4, "initrd.img"};
    multiboot_load(&start);
    assert_int_equal(info(20), 1);
    assert_int_equal(peek(info(24), 4), 0x102000);
    assert_int_equal(peek(info(24) + 4, 4), 0x102004);
    assert_string_equal(text_at(peek(info(24) + 8, 4)), "initrd.img");
    assert_string_equal(text_at(0x102000), "disk");
}

TEST_AFTER_SET_UP(the_longest_command_line_arrives_whole)
{
    memset(start.image.name, 'n', VMM_NAME_SIZE - 1);
    memset(start.cmdline, 'c', VMM_CMDLINE_SIZE - 1);
    multiboot_load(&start);
    assert_int_equal(strlen(text_at(info(16))), VMM_NAME_SIZE + VMM_CMDLINE_SIZE - 1);
    assert_contains(text_at(info(16)), "nn cc");
}

TEST_AFTER_SET_UP(a_bad_image_is_refused_by_name)
{
    file.magic = 0;
    assert_stops(multiboot_load(&start), VMM_STOP_REFUSED, "guest.elf: it has no Multiboot");
}
