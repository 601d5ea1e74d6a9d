/* Against "The Linux/x86 Boot Protocol", with its offsets written out. */
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/x86/linux.h"

#include <stdio.h>

#define KERNEL_AT 0x600
#define FILE_SIZE 0x1600

static uint8_t file[FILE_SIZE];
static const char initrd[5000] = "initrd";
static struct vmm_start start;

static void set_field(size_t offset, uint64_t value, size_t size)
{
    memcpy(file + offset, &value, size);
}

static int set_up(void **state)
{
    (void)state;
    fake_reset();
    memset(file, 0, sizeof(file));
    set_field(0x1f1, 2, 1);
    set_field(0x1f4, 0x100, 4);
    set_field(0x1fe, 0x6aebaa55, 4);
    set_field(0x202, 0x020f53726448, 6);
    set_field(0x211, 1, 1);
    set_field(0x214, MIB, 4);
    set_field(0x22c, 0x7fffffff, 4);
    set_field(0x230, 2 * MIB, 4);
    set_field(0x234, 1, 1);
    set_field(0x238, 2047, 4);
    set_field(0x258, 2 * MIB, 8);
    set_field(0x260, MIB, 4);
    set_field(0x26b, 0xeeee, 2); /* the header's last byte, and one beyond */
    set_field(KERNEL_AT, 0xc0de, 2);
    start = (struct vmm_start){.ram_size = RAM_SIZE,
                               .image = {(uintptr_t)file, sizeof(file), "bzImage"},
                               .initrd = {(uintptr_t)initrd, sizeof(initrd), "initrd"},
                               .cmdline = "quiet",
                               .ticks_per_second = TICKS_PER_SECOND};
    return 0;
}

#define parameter(offset, size) peek(fake.record.gpr[X86_RSI] + (offset), size)
#define assert_refused(reason)  assert_stops(linux_load(&start), VMM_STOP_REFUSED, reason)

TEST_AFTER_SET_UP(the_kernel_starts_as_the_32_bit_protocol_says)
{
    linux_load(&start);
    assert_int_equal(fake.guest.rip, 2 * MIB);
    assert_int_equal(peek(fake.guest.rip, 2), 0xc0de);
    assert_int_equal(fake.guest.cr0 & (CR0_PE | CR0_PG), CR0_PE);
    assert_int_equal(fake.guest.rflags & RFLAGS_IF, 0);
    assert_int_equal(fake.guest.segment[X86_CS].selector, 0x10);
    assert_int_equal(fake.guest.segment[X86_SS].selector, 0x18);
    assert_int_equal(peek(fake.guest.gdt.base + 0x10, 8), 0x00cf9b000000ffff);
    assert_int_equal(peek(fake.guest.gdt.base + 0x18, 8), 0x00cf93000000ffff);
    assert_int_equal(fake.guest.gdt.limit, 0x1f);
}

TEST_AFTER_SET_UP(the_parameters_hold_the_header_the_memory_map_and_the_files)
{
    linux_load(&start);
    assert_int_equal(parameter(0x26b, 2), 0xee);
    assert_int_equal(parameter(0x210, 1), 0xff);
    assert_string_equal(ram + parameter(0x228, 4), "quiet");
    assert_int_equal(parameter(0x218, 4), RAM_SIZE - 2 * PAGE_SIZE);
    assert_int_equal(parameter(0x21c, 4), sizeof(initrd));
    assert_string_equal(ram + parameter(0x218, 4), "initrd");
    assert_int_equal(parameter(0x70, 8), 0xe0000);
    assert_int_equal(parameter(0x1e8, 1), 3);
    assert_int_equal(parameter(0x2d0 + 36, 4), 2);
    assert_int_equal(parameter(0x2d0 + 40, 8), MIB);
    assert_int_equal(parameter(0x2d0 + 48, 8), RAM_SIZE - MIB);
}

TEST_AFTER_SET_UP(linux_itself_is_told_the_tsc_rate_if_there_is_room)
{
    set_field(0x20e, 0x100, 2);
    linux_load(&start);
    assert_string_equal(ram + parameter(0x228, 4),
                        "tsc_early_khz=1000000 tsc=reliable no_timer_check quiet");
    set_field(0x238, 5, 4);
    linux_load(&start);
    assert_string_equal(ram + parameter(0x228, 4), "quiet");
}

TEST_AFTER_SET_UP(an_old_header_has_no_later_fields)
{
    set_field(0x206, 0x202, 2);
    set_field(0x1f1, 0, 1);
    set_field(0x214, MIB + 16, 4);
    memset(file + 0x22c, 0xff, 0x40);
    set_field(0xa10, 0xbeef, 2);
    linux_load(&start);
    assert_int_equal(fake.guest.rip, MIB + 16);
    assert_int_equal(peek(fake.guest.rip, 2), 0xbeef);
    snprintf(start.cmdline, sizeof(start.cmdline), "%256s", "");
    assert_refused("command line of at most 255 bytes");
}

TEST_AFTER_SET_UP(the_initrd_stays_below_the_kernel_s_limit)
{
    set_field(0x22c, 3 * MIB + 0x2fff, 4);
    linux_load(&start);
    assert_int_equal(parameter(0x218, 4), 3 * MIB + PAGE_SIZE);
    set_field(0x22c, 3 * MIB, 4);
    assert_refused("initrd only below 3 MiB");
}

TEST_AFTER_SET_UP(what_does_not_fit_is_refused)
{
    set_field(0x260, 2 * MIB, 4);
    assert_refused("bzImage: it is too large: with its initrd it needs at least 5 MiB");
    start.initrd.size = 0;
    linux_load(&start);
    set_field(0x230, 4 * MIB, 4);
    assert_refused("it needs at least 6 MiB to start, and the guest has 4");
    set_field(0x258, UINT64_MAX, 8);
    assert_refused("above 4 GiB");
}

TEST_AFTER_SET_UP(a_file_that_is_cut_off_anywhere_is_refused)
{
    for (start.image.size = 0x206; start.image.size <= FILE_SIZE - 16; start.image.size++)
        assert_refused("cut off");
    linux_load(&start);
}

TEST_AFTER_SET_UP(kernels_that_need_a_bios_are_refused)
{
    set_field(0x211, 0, 1);
    assert_refused("zImage");
    set_field(0x206, 0x201, 2);
    assert_refused("before 2.02");
}
