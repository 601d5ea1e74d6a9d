/* The MMIO bus, and how an instruction's operand reaches it. forms.c checks what each one does. */
#include "vmm-user/mmio.h"
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/x86/cpu/mmio_access.h"
#include "vmm-user/x86/cpu/paging.h"

#define DEVICE 0xd0000000
#define CODE   0x8000
#define STACK  0x9000
#define READS  UINT64_C(0xf8f7f6f5f4f3f2f1)

static uint64_t *const gpr = fake.record.gpr;
static uint64_t written, reached, reads_as;
static uint8_t access_size;
static unsigned reads, writes;

static uint64_t device_read(uint64_t offset, uint8_t size)
{
    reads++;
    reached = offset;
    access_size = size;
    return reads_as;
}

static void device_write(uint64_t offset, uint8_t size, uint64_t value)
{
    writes++;
    reached = offset;
    access_size = size;
    written = value;
}

static const struct mmio_device device = {DEVICE, 0x10000, device_read, device_write};

static int set_up(void **state)
{
    (void)state;
    fake_reset();
    mmio_detach_all();
    mmio_attach(&device);
    paging_init(40, true, true);
    fake_flat_mode(64, CODE);
    fake.guest.rsp = STACK;
    gpr[X86_RDI] = DEVICE;
    reads_as = READS;
    return 0;
}

static void emulate_bytes(const char *code, size_t size)
{
    fake.skipped = reads = writes = 0;
    memcpy(ram + fake.guest.rip, code, size);
    mmio_access_emulate(&(struct vmm_exit){.access = VMM_ACCESS_READ, .address = gpr[X86_RDI]});
}

#define emulate(code) emulate_bytes(code, sizeof(code) - 1)

#define assert_reaches(code, offset, size)                                                         \
    do {                                                                                           \
        emulate(code);                                                                             \
        assert_int_equal(fake.skipped, sizeof(code) - 1);                                          \
        assert_int_equal(reached, offset);                                                         \
        assert_int_equal(access_size, size);                                                       \
    } while (0)

/* Linear page 7 is RAM at 0x7000, 8 the code, 9 the stack, 10 the device, and 11 absent. */
static void turn_paging_on(void)
{
    fake.guest.cr0 |= CR0_PG;
    fake.guest.cr3 = 0x1000;
    fake.guest.cr4 = CR4_PAE;
    for (uint64_t table = 0x1000; table < 0x4000; table += PAGE_SIZE)
        poke(table, table + PAGE_SIZE + 1, 8);
    for (uint64_t page = 7; page <= 10; page++)
        poke(0x4000 + page * 8, (page == 10 ? DEVICE : page * PAGE_SIZE) + 1, 8);
}

TEST_AFTER_SET_UP(a_range_belongs_to_one_device)
{
    static const struct mmio_device overlapping = {.base = DEVICE - 1, .size = 2};
    static const struct mmio_device in_ram = {.base = RAM_SIZE - 1, .size = 2};

    assert_int_equal(mmio_read(DEVICE + 8, 2), 0xf2f1);
    assert_stops(mmio_read(DEVICE + 0xfffd, 4), VMM_STOP_FAULT, "read from address 0xd000fffd");
    assert_stops(mmio_write(DEVICE - 1, 2, 0), VMM_STOP_FAULT, "write to address 0xcfffffff");
    assert_stops(mmio_attach(&overlapping), VMM_STOP_REFUSED, "two devices claim");
    assert_stops(mmio_attach(&in_ram), VMM_STOP_REFUSED, "no room");
}

TEST_AFTER_SET_UP(addresses_of_64_bit_code)
{
    gpr[X86_RCX] = 3;
    gpr[12] = 2;
    gpr[13] = DEVICE;
    assert_reaches("\x8b\x07", 0, 4);
    assert_reaches("\x4c\x8b\x4f\x08", 8, 8);
    assert_reaches("\x0f\xbe\x84\x8f\x01\x02\x00\x00", 0x20d, 1);
    assert_reaches("\x43\x8b\x44\xe5\xff", 15, 4);
    assert_reaches("\xa1\x01\x02\x00\xd0\x00\x00\x00\x00", 0x201, 4);
    assert_reaches("\x67\x0f\xb7\x04\x25\x04\x00\x00\xd0", 4, 2);
    assert_reaches("\x48\x66\x8b\x07", 0, 2);
    fake.guest.segment[X86_GS].base = DEVICE;
    assert_reaches("\x65\x88\x01", 3, 1);
}

TEST_AFTER_SET_UP(an_address_from_rip_counts_from_past_the_immediate)
{
    turn_paging_on();
    assert_reaches("\xc6\x05\x00\x20\x00\x00\x5a", 7, 1);
    assert_int_equal(written, 0x5a);
}

TEST_AFTER_SET_UP(older_modes_have_their_own_sizes_and_segments)
{
    fake_flat_mode(32, CODE);
    assert_reaches("\xa3\x01\x02\x00\xd0", 0x201, 4);
    assert_reaches("\x89\x05\x04\x00\x00\xd0", 4, 4);
    assert_reaches("\x82\x0f\x01", 0, 1);
    assert_reaches("\x0f\x01\x27", 0, 2);
    assert_int_equal(written, CR0_PE | CR0_ET);

    fake_flat_mode(16, CODE);
    fake.guest.segment[X86_DS].base = DEVICE;
    fake.guest.segment[X86_SS].base = DEVICE + 0x100;
    gpr[X86_RBX] = 0xffff;
    gpr[X86_RSI] = 3;
    gpr[X86_RBP] = 0x20;
    assert_reaches("\x89\x0e\x01\x02", 0x201, 2);
    assert_reaches("\x66\x89\x08", 2, 4);
    assert_reaches("\x88\x42\xff", 0x122, 1);
    assert_reaches("\x3e\x88\x46\x00", 0x20, 1);
}

TEST_AFTER_SET_UP(a_device_is_read_and_written_only_as_the_instruction_would)
{
    emulate("\x89\x07");
    assert_int_equal(reads << 4 | writes, 0x01);
    emulate("\x39\x07");
    assert_int_equal(reads << 4 | writes, 0x10);
    emulate("\x0f\xba\x27\x01");
    assert_int_equal(reads << 4 | writes, 0x10);
    emulate("\xf0\x09\x07");
    assert_int_equal(reads << 4 | writes, 0x11);
    emulate("\x0f\x94\x07");
    assert_int_equal(reads << 4 | writes, 0x01);
}

TEST_AFTER_SET_UP(an_instruction_may_cross_into_another_page)
{
    turn_paging_on();
    gpr[X86_RDI] = 0xa000;
    fake.guest.rip = CODE - 2;
    poke(0x4000 + 8 * 8, 0, 8);
    emulate("\xc6\x07\x11");
    assert_int_equal(fake.vector, VECTOR_PF);
    assert_int_equal(fake.skipped, 0);
    poke(0x4000 + 8 * 8, 0x20001, 8);
    poke(0x20000, 0x22, 1);
    assert_reaches("\xc6\x07\x11", 0, 1);
    assert_int_equal(written, 0x22);
}

TEST_AFTER_SET_UP(an_operand_in_two_pages_is_served_in_parts_or_not_at_all)
{
    turn_paging_on();
    gpr[X86_RAX] = 0x1122334455667788;
    gpr[X86_RDI] = 0xa000 - 5;
    assert_reaches("\x48\x89\x07", 2, 1);
    assert_int_equal(peek(0xa000 - 5, 5), 0x4455667788);
    assert_int_equal(written, 0x11);
    assert_int_equal(writes, 2);

    gpr[X86_RDI] = 0xb000 - 1;
    emulate("\x87\x07");
    assert_int_equal(fake.cr2, 0xb000);
    assert_int_equal(reads + writes + fake.skipped, 0);
}

TEST_AFTER_SET_UP(an_access_to_nothing_stops_the_guest_unless_it_may_probe)
{
    gpr[X86_RDI] = GIB;
    assert_stops(emulate("\x89\x07"), VMM_STOP_FAULT, "write to address 0x40000000, outside");
    assert_stops(emulate("\x0f\x10\x07"), VMM_STOP_FAULT, "read from address 0x40000000");
    gpr[X86_RDI] = RAM_SIZE - 1;
    poke(RAM_SIZE - 1, 0x12, 1);
    emulate("\x0f\xb7\x07");
    assert_int_equal(gpr[X86_RAX], 0xff12);

    mmio_allow_probing();
    gpr[X86_RDI] = GIB;
    emulate("\x0f\xb7\x07");
    assert_int_equal(gpr[X86_RAX], 0xffff);
    emulate("\x89\x07");
    assert_int_equal(fake.skipped, 2);
}

TEST_AFTER_SET_UP(the_stack_pointer_and_branches)
{
    emulate("\xff\x37");
    assert_int_equal(fake.guest.rsp, STACK - 8);
    assert_int_equal(peek(STACK - 8, 8), READS);
    assert_reaches("\x8f\x47\x08", 8, 8);
    assert_int_equal(written, READS);
    assert_int_equal(fake.guest.rsp, STACK);

    emulate("\xff\x17");
    assert_int_equal(fake.vector, VECTOR_GP);
    assert_int_equal(fake.guest.rsp, STACK);
    reads_as = 0x5000;
    emulate("\xff\x17");
    assert_int_equal(CODE + fake.skipped, 0x5000);
    assert_int_equal(peek(STACK - 8, 8), CODE + 2);
    emulate("\x8b\x27");
    assert_int_equal(fake.guest.rsp, 0x5000);
}

TEST_AFTER_SET_UP(a_quotient_that_does_not_fit_is_the_guests_fault)
{
    static const struct {
        const char *code;
        uint64_t rdx, rax, divisor;
        bool faults;
    } cases[] = {
        {"\xf6\x37", 0, 0x0100, 1, true},
        {"\xf6\x37", 0, 0x00ff, 1, false},
        {"\xf7\x37", 0, 1, 0, true},
        {"\xf6\x3f", 0, 0xff80, 1, false},
        {"\xf6\x3f", 0, 0xff80, 0xff, true},
        {"\xf6\x3f", 0, 0x0080, 1, true},
        {"\xf6\x3f", 0, 0x0101, 0xfe, false},
        {"\x48\xf7\x3f", UINT64_MAX, BIT(63), UINT64_MAX, true},
        {"\x48\xf7\x3f", UINT64_MAX, BIT(63), 1, false},
        {"\x48\xf7\x3f", BIT(63), 0, BIT(63), true},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake.exceptions = 0;
        gpr[X86_RDX] = cases[i].rdx;
        gpr[X86_RAX] = cases[i].rax;
        reads_as = cases[i].divisor;
        emulate_bytes(cases[i].code, strlen(cases[i].code));
        assert_int_equal(fake.exceptions, cases[i].faults);
        assert_true(!cases[i].faults || (fake.vector == VECTOR_DE && gpr[X86_RAX] == cases[i].rax));
    }
}

TEST_AFTER_SET_UP(breakpoints_and_single_steps_trap_and_rf_ends)
{
    fake.guest.rflags |= RFLAGS_RF;
    fake.breakpoints =
        (struct x86_breakpoints){{DEVICE + 3, DEVICE + 4, DEVICE, DEVICE}, 0x3131002a};
    emulate("\x89\x07");
    assert_int_equal(fake.debug_causes, 0x5);
    assert_int_equal(fake.guest.rflags, RFLAGS_ALWAYS);
    fake.guest.rflags |= RFLAGS_TF;
    emulate("\x48\x8b\x07");
    assert_int_equal(fake.debug_causes, 0x4002);

    gpr[X86_RCX] = 3;
    emulate("\xf3\xaa");
    assert_int_equal(gpr[X86_RCX], 2);
    assert_int_equal(fake.skipped, 0);
    assert_true(fake.guest.rflags & RFLAGS_RF);
}

TEST_AFTER_SET_UP(any_other_form_is_named_in_words)
{
    assert_stops(emulate("\x0f\x10\x07"), VMM_STOP_FAULT,
                 "with an SSE or MMX instruction, which the VMM cannot emulate (opcode 0xf10 at "
                 "RIP 0x8000)");
    assert_stops(emulate("\xc5\xfe\x6f\x07"), VMM_STOP_FAULT, "an AVX");
    assert_stops(emulate("\xdd\x07"), VMM_STOP_FAULT, "an x87");
    assert_stops(emulate("\x8e\x1f"), VMM_STOP_FAULT, "a load of a segment register");
    assert_stops(emulate("\xff\x2f"), VMM_STOP_FAULT, "a far branch");
    assert_stops(emulate("\x50"), VMM_STOP_FAULT, "a use of the stack");
    assert_stops(emulate("\x48\x0f\xc7\x0f"), VMM_STOP_FAULT, "CMPXCHG16B");
    assert_stops(emulate("\xf2\x0f\x38\xf1\x07"), VMM_STOP_FAULT, "CRC32");
    assert_stops(mmio_access_emulate(&(struct vmm_exit){.access = VMM_ACCESS_FETCH}),
                 VMM_STOP_FAULT, "fetch an instruction");
}
