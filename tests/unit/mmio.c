/* The MMIO bus, and the instructions that reach it. */
#include "vmm-user/mmio.h"
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/x86/cpu/mmio_access.h"
#include "vmm-user/x86/cpu/paging.h"

#define DEVICE 0xd0000000
#define CODE   0x8000
#define READS  UINT64_C(0xf8f7f6f5f4f3f2f1)
#define BEFORE UINT64_C(0x8877665544332200) /* plus the register's number */

static uint64_t written;
static uint8_t access_size;

static uint64_t device_read(uint64_t offset, uint8_t size)
{
    access_size = size;
    return READS + offset;
}

static void device_write(uint64_t offset, uint8_t size, uint64_t value)
{
    access_size = size;
    written = value + offset;
}

static const struct mmio_device device = {DEVICE, 16, device_read, device_write};

static int set_up(void **state)
{
    (void)state;
    fake_reset();
    mmio_detach_all();
    mmio_attach(&device);
    paging_init(40, true);
    fake.guest = (struct x86_state){.rip = CODE, .rsp = 0x1234, .cr0 = CR0_PE, .efer = EFER_LMA};
    fake.guest.segment[X86_CS] = (struct x86_segment){0, UINT32_MAX, 0, 0xa09b};
    return 0;
}

static void emulate(const char *code, size_t size, enum vmm_access access, uint64_t address)
{
    for (unsigned i = 0; i < 16; i++)
        fake.record.gpr[i] = BEFORE + i;
    fake.skipped = 0;
    memcpy(ram + fake.guest.rip, code, size);
    mmio_access_emulate(&(struct vmm_exit){.access = (uint8_t)access, .address = address});
}

#define assert_loads(code, size, reg, value)                                                       \
    do {                                                                                           \
        emulate(code, sizeof(code) - 1, VMM_ACCESS_READ, DEVICE);                                  \
        assert_int_equal(fake.skipped, sizeof(code) - 1);                                          \
        assert_int_equal(access_size, size);                                                       \
        assert_int_equal(fake.record.gpr[reg], value);                                             \
    } while (0)

#define assert_stores(code, size, value)                                                           \
    do {                                                                                           \
        emulate(code, sizeof(code) - 1, VMM_ACCESS_WRITE, DEVICE);                                 \
        assert_int_equal(fake.skipped, sizeof(code) - 1);                                          \
        assert_int_equal(access_size, size);                                                       \
        assert_int_equal(written, value);                                                          \
    } while (0)

TEST_AFTER_SET_UP(a_range_belongs_to_one_device)
{
    static const struct mmio_device overlapping = {.base = DEVICE - 1, .size = 2};
    static const struct mmio_device in_ram = {.base = RAM_SIZE - 1, .size = 2};

    assert_int_equal(mmio_read(DEVICE + 8, 2), 0xf2f9);
    assert_stops(mmio_read(DEVICE + 13, 4), VMM_STOP_FAULT, "read from address 0xd000000d");
    assert_stops(mmio_write(DEVICE - 1, 2, 0), VMM_STOP_FAULT, "write to address 0xcfffffff");
    assert_stops(mmio_attach(&overlapping), VMM_STOP_REFUSED, "two devices claim");
    assert_stops(mmio_attach(&in_ram), VMM_STOP_REFUSED, "no room");
}

TEST_AFTER_SET_UP(loads_fill_the_right_part_of_the_right_register)
{
    assert_loads("\x8b\x07", 4, X86_RAX, 0xf4f3f2f1);
    assert_loads("\x4c\x8b\x4f\x08", 8, 9, READS);
    assert_loads("\x66\x8b\x0c\x24", 2, X86_RCX, 0x887766554433f2f1);
    assert_loads("\x8a\x37", 1, X86_RDX, 0x887766554433f102);
    assert_loads("\x40\x8a\x37", 1, X86_RSI, 0x88776655443322f1);
    assert_loads("\x0f\xb6\x35\x01\x02\x03\x04", 1, X86_RSI, 0xf1);
    assert_loads("\x0f\xb7\x04\x25\x01\x02\x03\x04", 2, X86_RAX, 0xf2f1);
    assert_loads("\x0f\xbe\x84\x88\x01\x02\x03\x04", 1, X86_RAX, 0xfffffff1);
    assert_loads("\x48\x63\x45\x00", 4, X86_RAX, 0xfffffffff4f3f2f1);
    assert_loads("\xa1\x01\x02\x03\x04\x05\x06\x07\x08", 4, X86_RAX, 0xf4f3f2f1);
    assert_loads("\x48\x66\x8b\x07", 2, X86_RAX, 0x887766554433f2f1);
}

TEST_AFTER_SET_UP(stores_take_registers_and_immediates)
{
    assert_stores("\x89\x37", 4, 0x44332206);
    assert_stores("\x88\x27", 1, 0x22);
    assert_stores("\x48\x89\x27", 8, 0x1234);
    assert_stores("\xc6\x47\x01\x80", 1, 0x80);
    assert_stores("\x66\xc7\x07\x01\x02", 2, 0x0201);
    assert_stores("\x48\xc7\x07\x00\x00\x00\x80", 8, 0xffffffff80000000);
    assert_stores("\x67\xa2\x01\x02\x03\x04", 1, 0);
    assert_stores("\x87\x1f", 4, 0x44332203);
    assert_int_equal(fake.record.gpr[X86_RBX], 0xf4f3f2f1);
}

TEST_AFTER_SET_UP(older_modes_have_their_own_sizes)
{
    fake.guest.efer = 0;
    fake.guest.segment[X86_CS].attributes = 0xc09b;
    assert_stores("\xa3\x01\x02\x03\x04", 4, 0x44332200);
    fake.guest.segment[X86_CS].attributes = 0x9b;
    assert_stores("\x89\x0e\x01\x02", 2, 0x2201);
    assert_stores("\x66\x89\x0c", 4, 0x44332201);
}

TEST_AFTER_SET_UP(an_instruction_may_cross_into_another_page)
{
    fake.guest.cr0 |= CR0_PG;
    fake.guest.cr3 = 0x1000;
    fake.guest.cr4 = CR4_PAE;
    fake.guest.rip = CODE - 2;
    for (uint64_t table = 0x1000; table < 0x4000; table += PAGE_SIZE)
        poke(table, table + PAGE_SIZE + 1, 8);
    poke(0x4000 + 7 * 8, 0x7001, 8);
    emulate("\xc6\x07\x11", 3, VMM_ACCESS_WRITE, DEVICE);
    assert_int_equal(fake.vector, VECTOR_PF);
    assert_int_equal(fake.skipped, 0);
    poke(0x4000 + 8 * 8, 0x20001, 8);
    poke(0x20000, 0x22, 1);
    assert_stores("\xc6\x07\x11", 1, 0x22);
}

TEST_AFTER_SET_UP(an_unclaimed_address_reads_as_all_ones)
{
    emulate("\x0f\xb7\x07", 3, VMM_ACCESS_READ, GIB);
    assert_int_equal(fake.record.gpr[X86_RAX], 0xffff);
    emulate("\x89\x07", 2, VMM_ACCESS_WRITE, GIB);
    assert_int_equal(fake.skipped, 2);
}

TEST_AFTER_SET_UP(anything_else_stops_the_guest_with_the_reason)
{
    assert_stops(emulate("\x0f\x10\x07", 3, VMM_ACCESS_READ, DEVICE), VMM_STOP_FAULT,
                 "cannot emulate (opcode 0xf10 at RIP 0x8000)");
    assert_stops(emulate("\x8b\x27", 2, VMM_ACCESS_READ, DEVICE), VMM_STOP_FAULT, "opcode 0x8b");
    assert_stops(emulate("\x8b\x07", 2, VMM_ACCESS_WRITE, DEVICE), VMM_STOP_FAULT, "opcode 0x8b");
    assert_stops(emulate("", 0, VMM_ACCESS_FETCH, DEVICE), VMM_STOP_FAULT, "fetch an instruction");
}
