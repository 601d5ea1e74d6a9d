/* What the SVM backend makes of each exit. Codes and bits are written as the AMD APM has them. */
#include "tests/unit/fake_svm.h"

#define PREFIXED_END (RIP + 9)

/* Runs one exit, and retires its instruction where the run loop would. */
static uint64_t rip_after(int32_t code, enum exit_kind kind)
{
    assert_int_equal(exit_with(code, 0, 0), kind);
    if (kind != EXIT_CPUID && kind != EXIT_TO_VMM) {
        assert_int_equal(vmcb.rip, RIP);
        svm_retire(&guest);
    }
    return vmcb.rip;
}

static const struct {
    int32_t code;
    enum exit_kind kind;
    uint64_t length;
} retired[] = {
    {0x72, EXIT_CPUID, 2}, {0x76, EXIT_NO_EFFECT, 2}, {0x78, EXIT_TO_VMM, 1},
    {0x7c, EXIT_RDMSR, 2}, {0x89, EXIT_NO_EFFECT, 2}, {0x8d, EXIT_XSETBV, 3},
};

TEST(without_next_rip_save_an_instruction_has_its_usual_length)
{
    for (size_t i = 0; i < COUNT_OF(retired); i++) {
        fake_reset();
        vmcb.next_rip = PREFIXED_END;
        assert_int_equal(rip_after(retired[i].code, retired[i].kind), RIP + retired[i].length);
    }
}

TEST(with_next_rip_save_the_cpu_says_where_it_ends)
{
    for (size_t i = 0; i < COUNT_OF(retired); i++) {
        fake_reset();
        svm_saves_next_rip = true;
        vmcb.next_rip = PREFIXED_END;
        assert_int_equal(rip_after(retired[i].code, retired[i].kind), PREFIXED_END);
    }
}

TEST(a_skip_takes_the_vmms_length_whatever_the_cpu_saved)
{
    fake_reset();
    svm_saves_next_rip = true;
    vmcb.next_rip = PREFIXED_END;
    svm_skip(&guest, 4);
    assert_int_equal(vmcb.rip, RIP + 4);
}

TEST(retiring_ends_the_interrupt_shadow_and_raises_nothing)
{
    fake_reset();
    vmcb.interrupt_shadow = 1;
    exit_with(SVM_CPUID, 0, 0);
    assert_int_equal(vmcb.interrupt_shadow, 0);
    assert_int_equal(vmcb.event, 0);
    assert_int_equal(vmcb.dr6, 0);
}

TEST(a_single_step_traps_after_the_instruction)
{
    static const int32_t codes[] = {SVM_CPUID, SVM_PORT, SVM_HLT};

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        fake_reset();
        vmcb.rflags |= RFLAGS_TF;
        vmcb.dr6 = 1;
        exit_with(codes[i], 0x10, RIP + 1);
        assert_true(vmcb.rip > RIP);
        assert_int_equal(vmcb.event, EVENT_VALID | VECTOR_DB);
        assert_int_equal(vmcb.dr6, 0x4000);
    }
}

TEST(rax_travels_in_the_vmcb_and_a_tlb_flush_happens_once)
{
    fake_reset();
    record.gpr[X86_RAX] = 0x1111222233334444;
    fake.rax_at_exit = 0x5555666677778888;
    vmcb.tlb_control = TLB_FLUSH_ALL;
    exit_with(SVM_CPUID, 0, 0);
    assert_int_equal(fake.at_entry.rax, 0x1111222233334444);
    assert_int_equal(record.gpr[X86_RAX], 0x5555666677778888);
    assert_int_equal(fake.at_entry.tlb_control, TLB_FLUSH_ALL);
    assert_int_equal(vmcb.tlb_control, TLB_KEEP);
}

static void assert_port(enum vmm_exit_kind kind, uint16_t port, uint8_t size,
                        enum vmm_access access)
{
    assert_int_equal(record.exit.kind, kind);
    assert_int_equal(record.exit.port, port);
    assert_int_equal(record.exit.size, size);
    assert_int_equal(record.exit.access, access);
}

/* Bits 9:7 give the address size, which must not leak into the operand's. */
TEST(a_port_access_is_retired_at_the_address_that_the_exit_gives)
{
    fake_reset();
    assert_int_equal(exit_with(SVM_PORT, 0x03f80090, RIP + 1), EXIT_PORT);
    assert_port(VMM_EXIT_PORT, 0x3f8, 1, VMM_ACCESS_WRITE);
    assert_int_equal(vmcb.rip, RIP + 1);
    assert_int_equal(exit_with(SVM_PORT, 0x00800121, RIP + 4), EXIT_PORT);
    assert_port(VMM_EXIT_PORT, 0x80, 2, VMM_ACCESS_READ);
    assert_int_equal(exit_with(SVM_PORT, 0xffff0240, RIP + 5), EXIT_PORT);
    assert_port(VMM_EXIT_PORT, 0xffff, 4, VMM_ACCESS_WRITE);
    assert_int_equal(vmcb.rip, RIP + 5);
}

TEST(a_string_access_is_left_to_the_vmm_with_its_single_step)
{
    fake_reset();
    vmcb.rflags |= RFLAGS_TF;
    assert_int_equal(exit_with(SVM_PORT, 0x01f0022d, RIP + 3), EXIT_TO_VMM);
    assert_port(VMM_EXIT_PORT_STRING, 0x1f0, 2, VMM_ACCESS_READ);
    assert_int_equal(vmcb.rip, RIP);
    assert_int_equal(vmcb.event, 0);
}

static void assert_memory(uint64_t error_code, enum vmm_access access)
{
    fake_reset();
    assert_int_equal(exit_with(0x400, BIT(32) | error_code, 0x123456789), EXIT_TO_VMM);
    assert_int_equal(record.exit.kind, VMM_EXIT_MEMORY);
    assert_int_equal(record.exit.address, 0x123456789);
    assert_int_equal(record.exit.access, access);
    assert_int_equal(vmcb.rip, RIP);
}

TEST(a_nested_page_fault_names_its_address_and_access)
{
    assert_memory(0x04, VMM_ACCESS_READ);
    assert_memory(0x06, VMM_ACCESS_WRITE);
    assert_memory(0x14, VMM_ACCESS_FETCH);
}

TEST(an_msr_write_is_told_from_a_read)
{
    fake_reset();
    assert_int_equal(exit_with(SVM_MSR, 0, 0), EXIT_RDMSR);
    assert_int_equal(exit_with(SVM_MSR, 1, 0), EXIT_WRMSR);
}

TEST(an_event_that_a_host_interrupt_cut_short_is_delivered_again)
{
    for (int32_t code = 0x60; code <= 0x61; code++) {
        fake_reset();
        vmcb.interrupted_event = 0x280000b0e;
        assert_int_equal(exit_with(code, 0, 0), EXIT_INTERRUPT);
        assert_int_equal(vmcb.event, 0x280000b0e);
        assert_int_equal(vmcb.rip, RIP);
    }
}

TEST(instructions_that_the_guest_lacks_fault_where_they_are)
{
    static const int32_t codes[] = {0x7a, 0x80, 0x81, 0x82, 0x83, 0x84,
                                    0x85, 0x86, 0x8a, 0x8b, 0x8e};

    fake_reset();
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        assert_int_equal(exit_with(codes[i], 0, 0), EXIT_UNDEFINED);
    assert_int_equal(exit_with(0x6f, 0, 0), EXIT_FORBIDDEN);
    assert_int_equal(vmcb.rip, RIP);
}

TEST(an_exit_that_nothing_can_serve_ends_with_its_cause)
{
    fake_reset();
    assert_ends(exit_with(0x7f, 0, 0), "triple-faulted");
    assert_ends(exit_with(-1, 0, 0), "rejected at 0x7000");
    assert_ends(exit_with(0x52, 0, 0), "fatal: the CPU reported a machine check");
    assert_ends(exit_with(0x403, 0xabc, 0), "code 0x403, information 0xabc, at 0x7000");
}

TEST(a_debug_trap_or_alignment_fault_is_handed_back_after_the_hosts_interrupts)
{
    static const uint8_t vectors[] = {VECTOR_DB, VECTOR_AC};

    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        fake_reset();
        assert_int_equal(exit_with(SVM_EXCEPTION + vectors[i], 0, 0), EXIT_INTERRUPT);
        assert_int_equal(vmcb.event, EVENT_VALID | vectors[i]);
        assert_int_equal(vmcb.rip, RIP);
    }
}

TEST(rf_lasts_one_instruction_and_a_fault_sets_it)
{
    fake_reset();
    vmcb.rflags |= RFLAGS_RF;
    exit_with(SVM_CPUID, 0, 0);
    assert_int_equal(vmcb.rflags, RFLAGS_ALWAYS);
    svm_raise(&guest, VECTOR_DB, 0, 0);
    assert_int_equal(vmcb.rflags, RFLAGS_ALWAYS);
    svm_raise(&guest, VECTOR_GP, 0, 0);
    assert_int_equal(vmcb.rflags, RFLAGS_ALWAYS | RFLAGS_RF);
}

TEST(a_port_breakpoint_and_a_single_step_make_one_trap)
{
    fake_reset();
    vmcb.rflags |= RFLAGS_TF;
    vmcb.dr6 = 0x1;
    vmcb.dr7 = 0x10;
    exit_with(SVM_PORT, 0x10, RIP + 1);
    assert_int_equal(vmcb.event, EVENT_VALID | VECTOR_DB);
    assert_int_equal(vmcb.dr6, 0x4000 | FAKE_PORT_HIT);
}

#define NMI             0x80000202
#define IRET_INTERCEPTS (vmcb.intercepts[0x74 / 8] >> 0x74 % 8 & 1)

TEST(an_nmi_blocks_the_next_until_an_iret_has_ended)
{
    fake_reset();
    assert_true(svm_offer(&guest, NMI));
    assert_int_equal(vmcb.event, NMI);
    vmcb.event = 0;
    assert_false(svm_offer(&guest, NMI));
    assert_true(IRET_INTERCEPTS);

    assert_int_equal(exit_with(0x74, 0, 0), EXIT_RESUME);
    assert_true(vmcb.rflags & RFLAGS_TF);
    assert_false(svm_offer(&guest, NMI));
    assert_false(IRET_INTERCEPTS);

    vmcb.dr6 = 0x4000;
    vmcb.rip++;
    assert_int_equal(exit_with(0x41, 0, 0), EXIT_WINDOW);
    assert_int_equal(vmcb.event | vmcb.dr6, 0);
    assert_true(svm_offer(&guest, NMI));
}

TEST(a_guest_that_steps_over_that_iret_gets_its_trap)
{
    fake_reset();
    svm_offer(&guest, NMI);
    vmcb.event = 0;
    svm_offer(&guest, NMI);
    vmcb.rflags |= RFLAGS_TF;
    exit_with(0x74, 0, 0);
    assert_int_equal(exit_with(0x41, 0, 0), EXIT_WINDOW);
    assert_int_equal(vmcb.event, EVENT_VALID | VECTOR_DB);
}

TEST(so_does_one_that_hits_a_breakpoint_instead)
{
    fake_reset();
    svm_offer(&guest, NMI);
    svm_offer(&guest, NMI);
    exit_with(0x74, 0, 0);
    vmcb.dr6 = 0x2;
    exit_with(0x41, 0, 0);
    assert_int_equal(vmcb.event, EVENT_VALID | VECTOR_DB);
}

TEST(with_no_nmi_waiting_the_iret_is_not_stepped_but_must_have_run)
{
    fake_reset();
    svm_offer(&guest, NMI);
    vmcb.event = 0;
    exit_with(0x74, 0, 0);
    assert_false(vmcb.rflags & RFLAGS_TF);
    assert_false(svm_offer(&guest, NMI));
    vmcb.rip++;
    vmcb.interrupt_shadow = 1;
    assert_false(svm_offer(&guest, NMI));
    vmcb.interrupt_shadow = 0;
    assert_true(svm_offer(&guest, NMI));
}

TEST(an_nmi_that_is_taken_back_blocks_nothing)
{
    fake_reset();
    svm_offer(&guest, NMI);
    assert_int_equal(svm_withdraw(&guest), NMI);
    assert_int_equal(svm_withdraw(&guest), 0);
    assert_true(svm_offer(&guest, NMI));
}

TEST(a_vmm_that_serves_the_cpu_gets_control_registers_and_the_msrs_that_ring_0_does_not_keep)
{
    static const int32_t codes[] = {0x08, 0x14, 0x18, 0x65, 0x7c};

    fake_reset();
    vmcb.efer |= EFER_LME;
    svm_serve(&guest, VMM_SERVES_CPU);
    record.gpr[X86_RCX] = 0x1b;
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        record.exit.kind = 0;
        assert_true(codes[i] == 0x7c || (vmcb.intercepts[codes[i] / 8] & BIT(codes[i] % 8)));
        assert_int_equal(exit_with(codes[i], 0, 0), EXIT_TO_VMM);
        assert_int_equal(record.exit.kind, VMM_EXIT_REGISTER);
        assert_int_equal(vmcb.rip, RIP);
    }
    record.gpr[X86_RCX] = 0x48;
    assert_int_equal(exit_with(0x7c, 1, 0), EXIT_WRMSR);
}

TEST(an_early_lme_stays_out_of_the_vmcb_and_the_usual_order_makes_no_exit)
{
    struct x86_state given = {.cr0 = CR0_PE, .efer = EFER_LME};

    fake_reset();
    svm_serve(&guest, VMM_SERVES_CPU);
    assert_false(vmcb.intercepts[0x14 / 8] & BIT(0x14 % 8));
    svm_set_state(&guest, &given);
    assert_int_equal(vmcb.efer, EFER_SVME);
    svm_get_state(&guest, &given);
    assert_int_equal(given.efer, EFER_LME);

    given.cr4 = CR4_PAE;
    svm_set_state(&guest, &given);
    assert_int_equal(vmcb.efer, EFER_SVME | EFER_LME);
    assert_false(vmcb.intercepts[0x65 / 8] & BIT(0x65 % 8));
}
