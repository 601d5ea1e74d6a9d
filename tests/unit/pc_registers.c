/* Control registers and MSRs, as the VMM emulates them. */
#include "tests/unit/fake_pc.h"
#include "vmm-user/x86/pc/register_access.h"

#define CODE      0x8000
#define TO_CR0    "\x0f\x22\xc0"
#define TO_CR4    "\x0f\x22\xe0"
#define TO_CR8    "\x44\x0f\x22\xc0"
#define APIC_BASE 0x1b
#define PLAIN     (CR0_PE | CR0_ET)

static uint64_t *const gpr = fake.record.gpr;

/* Returns whether it retired. If not, it has raised #GP and changed nothing. */
static bool execute(const char *code, uint64_t rax)
{
    const struct x86_state before = fake.guest;

    gpr[X86_RAX] = rax;
    fake.skipped = fake.vector = 0;
    memcpy(ram + CODE, code, strlen(code) + 1);
    register_access_emulate();
    if (fake.skipped == strlen(code))
        return true;
    assert_int_equal(fake.vector, VECTOR_GP);
    assert_memory_equal(&fake.guest, &before, sizeof(before));
    return false;
}

static bool write_msr(uint32_t msr, uint64_t value)
{
    gpr[X86_RCX] = msr;
    gpr[X86_RDX] = value >> 32;
    return execute("\x0f\x30", (uint32_t)value);
}

static uint64_t read_msr(uint32_t msr)
{
    gpr[X86_RCX] = msr;
    assert_true(execute("\x2e\x0f\x32", 0));
    return gpr[X86_RDX] << 32 | gpr[X86_RAX];
}

PC_TEST(paging_enters_long_mode_only_when_all_is_ready)
{
    fake_flat_mode(32, CODE);
    fake.guest.efer = EFER_LME;
    assert_false(execute(TO_CR0, PLAIN | CR0_PG | CR0_CD));
    assert_false(execute(TO_CR0, CR0_PG));
    assert_false(execute(TO_CR4, CR4_PAE | CR4_PCIDE));
    assert_false(execute(TO_CR4, CR4_PAE | CR4_VMXE));
    assert_true(execute(TO_CR4, CR4_PAE | BIT(40)));
    fake.guest.segment[X86_TR].attributes = 0x83;
    assert_false(execute(TO_CR0, PLAIN | CR0_PG));
    fake.guest.segment[X86_TR].attributes = 0x8b;
    assert_true(execute(TO_CR0, CR0_PE | CR0_PG | BIT(8)));
    assert_int_equal(fake.guest.cr0, PLAIN | CR0_PG);
    assert_int_equal(fake.guest.efer, EFER_LME | EFER_LMA);
}

PC_TEST(pae_paging_loads_its_top_entries_or_faults)
{
    fake_flat_mode(32, CODE);
    fake.guest.cr4 = CR4_PAE;
    fake.guest.cr3 = 0x1020;
    poke(0x1028, BIT(40) | 1, 8);
    assert_false(execute(TO_CR0, PLAIN | CR0_PG));
    poke(0x1028, 0x5001, 8);
    assert_true(execute(TO_CR0, PLAIN | CR0_PG));
    assert_int_equal(fake.pae_entries[1], 0x5001);
}

PC_TEST(lmsw_changes_four_bits_and_never_clears_pe)
{
    fake_flat_mode(32, CODE);
    assert_true(execute("\x0f\x01\xf0", 0xfff8));
    assert_int_equal(fake.guest.cr0, PLAIN | CR0_TS);
    poke(0x5000, CR0_EM, 2);
    assert_true(execute("\x0f\x01\x30", 0x5000));
    assert_int_equal(fake.guest.cr0, PLAIN | CR0_EM);
}

PC_TEST(cr8_is_the_task_priority)
{
    fake_flat_mode(64, CODE);
    assert_true(execute(TO_CR8, 9));
    assert_false(execute(TO_CR8, 16));
    assert_int_equal(apic(0x80), 0x90);
    set_apic(0x80, 0x5c);
    assert_true(execute("\x44\x0f\x20\xc4", 0));
    assert_int_equal(fake.guest.rsp, 5);
    fake.guest.segment[X86_SS].attributes |= 3 << SEGMENT_DPL_SHIFT;
    assert_false(execute(TO_CR8, 1));
}

PC_TEST(the_apic_can_be_turned_off_and_moved)
{
    fake_flat_mode(64, CODE);
    assert_int_equal(read_msr(APIC_BASE), 0xfee00900);
    set_apic(0x80, 0x10);
    assert_false(write_msr(APIC_BASE, 0xfee00d00));
    assert_false(write_msr(APIC_BASE, BIT(40) | 0x100));
    assert_int_equal(apic(0x80), 0x10);

    assert_true(write_msr(APIC_BASE, 0xfee00100));
    assert_false(fake.has_apic);
    assert_int_equal(apic(0x30), UINT32_MAX);
    assert_true(write_msr(APIC_BASE, 0xfed40900));
    assert_true(fake.has_apic);
    assert_int_equal(mmio_read(0xfed40080, 4), 0);
    assert_int_equal(mmio_read(0xfed400f0, 4), 0xff);
    assert_false(mmio_is_claimed(0xfee00000));
    assert_stops(write_msr(APIC_BASE, 0x1900), VMM_STOP_FAULT, "over its RAM");
}

PC_TEST(other_msrs_keep_some_bits_or_do_not_exist)
{
    fake_flat_mode(64, CODE);
    assert_true(write_msr(0x1a0, UINT64_MAX));
    assert_int_equal(read_msr(0x1a0), 0x400c50009);
    assert_true(write_msr(0x2ff, 0));
    assert_int_equal(read_msr(0x2ff), 0x806);
    assert_false(write_msr(0x830, 0));
    assert_false(execute("\x0f\x32", 0));
    assert_stops(execute("\x90", 0), VMM_STOP_FAULT, "is not the register access that exited");
}
