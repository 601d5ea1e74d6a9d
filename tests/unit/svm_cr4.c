/* MOV to CR4 under SVM. It exits only on a CPU with decode assists, which no emulator has. */
#include "tests/unit/fake_svm.h"

#define IS_MOV       BIT(63)
#define VMCB_CS_LONG 0x200
#define R15          15

static void start_in_long_mode(void)
{
    fake_reset();
    vmcb.cr0 |= CR0_PG;
    vmcb.cr3 = 0x5000;
    vmcb.cr4 = CR4_PAE;
    vmcb.efer |= EFER_LME | EFER_LMA;
    vmcb.segment[X86_CS].attributes = VMCB_CS_LONG;
}

static enum exit_kind move_from(size_t operand, uint64_t value)
{
    *(operand == X86_RSP   ? &vmcb.rsp
      : operand == X86_RAX ? &fake.rax_at_exit
                           : &record.gpr[operand]) = value;
    svm_decodes_cr4 = true;
    return exit_with(0x14, IS_MOV | operand, 0);
}

static void assert_allowed(size_t operand, uint64_t value, uint64_t cr4)
{
    assert_int_equal(move_from(operand, value), EXIT_NO_EFFECT);
    assert_int_equal(vmcb.cr4, cr4 | CR4_MCE);
    assert_int_equal(vmcb.tlb_control, TLB_FLUSH_ALL);
}

static void assert_forbidden(uint64_t value)
{
    uint64_t before = vmcb.cr4;

    assert_int_equal(move_from(X86_RBX, value), EXIT_FORBIDDEN);
    assert_int_equal(vmcb.cr4, before);
    assert_int_equal(vmcb.rip, RIP);
}

TEST(any_register_may_hold_the_value)
{
    for (size_t operand = X86_RAX; operand <= R15; operand++) {
        start_in_long_mode();
        assert_allowed(operand, CR4_PAE | CR4_PGE, CR4_PAE | CR4_PGE);
    }
}

TEST(rsp_comes_from_the_vmcb_and_not_from_its_unused_slot)
{
    start_in_long_mode();
    record.gpr[X86_RSP] = CR4_PAE | CR4_PCIDE;
    assert_allowed(X86_RSP, CR4_PAE | CR4_PGE, CR4_PAE | CR4_PGE);
}

TEST(the_write_keeps_the_mode_and_ends_where_the_cpu_says)
{
    start_in_long_mode();
    svm_saves_next_rip = true;
    vmcb.next_rip = RIP + 4;
    assert_allowed(R15, CR4_PAE, CR4_PAE);
    svm_retire(&guest);
    assert_int_equal(vmcb.rip, RIP + 4);
    assert_int_equal(vmcb.efer, EFER_SVME | EFER_LME | EFER_LMA);
    assert_int_equal(vmcb.cr3, 0x5000);
    assert_int_equal(vmcb.segment[X86_CS].attributes, VMCB_CS_LONG);
}

TEST(a_hidden_feature_or_a_reserved_bit_faults)
{
    start_in_long_mode();
    assert_forbidden(CR4_PAE | CR4_LA57);
    assert_forbidden(CR4_PAE | CR4_CET);
    assert_forbidden(CR4_PAE | BIT(32));
}

TEST(pae_can_be_cleared_only_outside_long_mode)
{
    start_in_long_mode();
    assert_forbidden(CR4_PGE);
    vmcb.segment[X86_CS].attributes = 0;
    assert_forbidden(CR4_PGE);

    fake_reset();
    vmcb.cr4 = CR4_PAE;
    vmcb.efer |= EFER_LME;
    assert_allowed(X86_RBX, 0, 0);
}

TEST(pcids_start_only_in_long_mode_and_with_pcid_0)
{
    fake_reset();
    assert_forbidden(CR4_PAE | CR4_PCIDE);

    start_in_long_mode();
    vmcb.cr3 = 0x5800;
    assert_forbidden(CR4_PAE | CR4_PCIDE);
    vmcb.cr3 = 0x5000;
    assert_allowed(X86_RBX, CR4_PAE | CR4_PCIDE, CR4_PAE | CR4_PCIDE);
}

TEST(pcids_go_on_and_end_under_any_pcid)
{
    start_in_long_mode();
    vmcb.cr4 |= CR4_PCIDE;
    vmcb.cr3 = 0x5001;
    assert_allowed(X86_RBX, CR4_PAE | CR4_PCIDE | CR4_PGE, CR4_PAE | CR4_PCIDE | CR4_PGE);
    assert_allowed(X86_RBX, CR4_PAE, CR4_PAE);
}

TEST(outside_64_bit_code_the_operand_has_32_bits)
{
    start_in_long_mode();
    vmcb.segment[X86_CS].attributes = 0;
    assert_allowed(X86_RBX, BIT(32) | CR4_PAE, CR4_PAE);

    /* The L bit means nothing outside long mode. */
    fake_reset();
    vmcb.segment[X86_CS].attributes = VMCB_CS_LONG;
    assert_allowed(X86_RBX, BIT(63) | CR4_PGE, CR4_PGE);
}

TEST(the_guest_reads_its_own_mce_and_not_the_vmcbs)
{
    start_in_long_mode();
    assert_allowed(X86_RBX, CR4_PAE, CR4_PAE);
    assert_int_equal(exit_with(0x04, IS_MOV | X86_RAX, 0), EXIT_NO_EFFECT);
    assert_int_equal(record.gpr[X86_RAX], CR4_PAE);
    exit_with(0x04, IS_MOV | X86_RSP, 0);
    assert_int_equal(vmcb.rsp, CR4_PAE);
}
