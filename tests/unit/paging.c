#include "vmm-user/x86/cpu/paging.h"
#include "tests/unit/fake_hypervisor.h"

#define OPEN  (PTE_PRESENT | PTE_WRITABLE | PTE_USER)
#define READ  VMM_ACCESS_READ
#define WRITE VMM_ACCESS_WRITE
#define FETCH VMM_ACCESS_FETCH

/* With four levels, LINEAR uses entries 1, 2, 3 and 4 of tables at 0x1000 to 0x4000. */
#define LINEAR (BIT(39) + 2 * GIB + 6 * MIB + 0x4567)
enum {
    PML4E = 0x1008,
    PDPTE = 0x2010,
    PDE = 0x3018,
    PTE = 0x4020
};

#define assert_maps(linear, access, expected)                                                      \
    do {                                                                                           \
        struct translation result = paging_translate(&fake.guest, linear, access);                 \
        assert_false(result.faulted);                                                              \
        assert_int_equal(result.physical, expected);                                               \
    } while (0)

#define assert_faults(linear, access, expected)                                                    \
    do {                                                                                           \
        struct translation result = paging_translate(&fake.guest, linear, access);                 \
        assert_true(result.faulted);                                                               \
        assert_int_equal(result.error_code, expected);                                             \
    } while (0)

static void reset(void)
{
    fake_reset();
    paging_init(36, true, true);
    fake.guest =
        (struct x86_state){.cr0 = CR0_PE | CR0_PG, .cr3 = 0x1018, .cr4 = CR4_PAE, .efer = EFER_LMA};
    poke(PML4E, 0x2000 | OPEN, 8);
    poke(PDPTE, 0x3000 | OPEN, 8);
    poke(PDE, 0x4000 | OPEN, 8);
    poke(PTE, 0x9000 | OPEN, 8);
}

static void flip(uint64_t entry, uint64_t bits)
{
    poke(entry, peek(entry, 8) ^ bits, 8);
}

static void enter_user_mode(void)
{
    fake.guest.segment[X86_SS].attributes = 3 << SEGMENT_DPL_SHIFT;
}

static int set_up(void **state)
{
    (void)state;
    reset();
    return 0;
}

TEST_AFTER_SET_UP(without_paging_addresses_are_physical)
{
    fake.guest.cr0 = CR0_PE;
    assert_maps(0xfedcba98, WRITE, 0xfedcba98);
}

TEST_AFTER_SET_UP(walks_32_bit_tables)
{
    fake.guest.efer = fake.guest.cr4 = 0;
    poke(0x1ffc, 0x5000 | OPEN | PTE_LARGE, 4); /* means nothing without CR4.PSE */
    poke(0x5ffc, 0x9000 | OPEN, 4);
    assert_maps(0xfffff123, READ, 0x9123);
    assert_faults(0xffffe123, FETCH, 0);

    fake.guest.cr4 = CR4_PSE;
    poke(0x1ffc, 0xc00000 | 0xf << 13 | BIT(12) | OPEN | PTE_LARGE, 4);
    assert_maps(0xffe00123, READ, 0xf00e00123);
    flip(0x1ffc, BIT(17));
    assert_faults(0xffe00123, READ, 0x9);
    paging_init(46, true, true);
    assert_maps(0xffe00123, READ, 0x1f00e00123);
    flip(0x1ffc, BIT(21));
    assert_faults(0xffe00123, READ, 0x9);
}

TEST_AFTER_SET_UP(walks_pae_tables)
{
    fake.guest.efer = 0;
    fake.guest.cr3 = 0x5020;
    poke(0x5030, 0x3000 | PTE_PRESENT, 8);
    enter_user_mode();
    assert_maps((uint32_t)LINEAR, WRITE, 0x9567);
    assert_int_equal(peek(0x5030, 8), 0x3001);
    assert_faults(0, READ, 0x4);
    poke(PDE, BIT(35) | OPEN | PTE_LARGE, 8);
    assert_maps((uint32_t)LINEAR, READ, BIT(35) + 0x4567);
    flip(PDE, BIT(55));
    assert_faults((uint32_t)LINEAR, READ, 0xd);
}

TEST_AFTER_SET_UP(walks_four_levels_to_pages_of_each_size)
{
    flip(PTE, BIT(55) | BIT(7)); /* a bit for software, and the memory type */
    assert_maps(LINEAR, READ, 0x9567);
    poke(PDE, 2 * MIB | BIT(12) | OPEN | PTE_LARGE, 8);
    assert_maps(LINEAR, READ, 2 * MIB + 0x4567);
    poke(PDPTE, GIB | OPEN | PTE_LARGE, 8);
    assert_maps(LINEAR, READ, GIB + 6 * MIB + 0x4567);
    paging_init(36, false, true);
    assert_faults(LINEAR, READ, 0x9);
}

TEST_AFTER_SET_UP(reserved_bits_fault)
{
    static const uint64_t cases[][2] = {
        {PML4E, PTE_LARGE}, {PDPTE, PTE_LARGE}, {PDE, PTE_LARGE},
        {PTE, BIT(36)},     {PDE, BIT(51)},     {PTE, PTE_NO_EXECUTE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        reset();
        flip(cases[i][0], cases[i][1]);
        assert_faults(LINEAR, WRITE, 0xb);
    }
}

TEST_AFTER_SET_UP(every_level_can_deny_an_access)
{
    static const uint64_t entries[] = {PML4E, PDPTE, PDE, PTE};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        reset();
        fake.guest.efer |= EFER_NXE;
        enter_user_mode();
        flip(entries[i], PTE_WRITABLE | PTE_NO_EXECUTE);
        assert_maps(LINEAR, READ, 0x9567);
        assert_faults(LINEAR, WRITE, 0x7);
        assert_faults(LINEAR, FETCH, 0x15);
        flip(entries[i], PTE_USER);
        assert_faults(LINEAR, READ, 0x5);
        flip(entries[i], PTE_PRESENT);
        assert_faults(LINEAR, WRITE, 0x6);
    }
}

TEST_AFTER_SET_UP(the_kernel_obeys_wp_smep_and_smap)
{
    flip(PTE, PTE_WRITABLE);
    assert_maps(LINEAR, WRITE, 0x9567);
    fake.guest.cr0 |= CR0_WP;
    assert_faults(LINEAR, WRITE, 0x3);

    fake.guest.cr4 |= CR4_SMAP;
    assert_faults(LINEAR, READ, 0x1);
    assert_maps(LINEAR, FETCH, 0x9567);
    fake.guest.cr4 |= CR4_SMEP;
    fake.guest.rflags = RFLAGS_AC;
    assert_maps(LINEAR, READ, 0x9567);
    assert_faults(LINEAR, FETCH, 0x11);
}

TEST_AFTER_SET_UP(only_a_completed_write_dirties_the_page)
{
    assert_maps(LINEAR, READ, 0x9567);
    assert_int_equal(peek(PML4E, 8), 0x2027);
    assert_int_equal(peek(PTE, 8), 0x9027);
    fake.guest.cr4 |= CR4_SMAP;
    assert_faults(LINEAR, WRITE, 0x3);
    assert_int_equal(peek(PTE, 8), 0x9027);
    fake.guest.rflags = RFLAGS_AC;
    assert_maps(LINEAR, WRITE, 0x9567);
    assert_int_equal(peek(PDE, 8), 0x4027);
    assert_int_equal(peek(PTE, 8), 0x9067);
}

TEST_AFTER_SET_UP(a_table_outside_ram_stops_the_guest)
{
    poke(PDE, RAM_SIZE | OPEN, 8);
    assert_stops(paging_translate(&fake.guest, LINEAR, READ), VMM_STOP_FAULT, "0x400020");
}
