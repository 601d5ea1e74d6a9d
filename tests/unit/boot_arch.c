/* The loader against made-up CPUs, as UEFI may leave them. */
#include "boot/x86/msr.h"
#include "lib/x86.h"
#include "tests/unit/policy_cpus.h"

static struct {
    uint32_t leaf_1_ecx;
    struct cpuid extended; /* and leaf 0 */
    uint32_t msr;          /* the only one that it has */
    uint64_t msr_value, cr4;
} cpu;

static uint64_t fake_rdmsr(uint32_t msr)
{
    assert_int_equal(msr, cpu.msr);
    return cpu.msr_value;
}

static struct cpu_facts listed; /* by CPUID */
static unsigned barriers_tried;

bool msr_try_read(uint32_t msr, uint64_t *value)
{
    *value = cpu.msr_value;
    return msr == cpu.msr;
}

bool msr_try_write(uint32_t msr, uint64_t value)
{
    barriers_tried += msr == 0x49 && value == BIT(7);
    return msr == cpu.msr;
}

#define cpu_facts_read(facts) (*(facts) = listed)
#undef READ_REGISTER
#define READ_REGISTER(name)  cpu.name
#define rdmsr                fake_rdmsr
#define cpuid(leaf, subleaf) ((leaf) == 1 ? (struct cpuid){.ecx = cpu.leaf_1_ecx} : cpu.extended)
#include "boot/x86/arch.c" /* NOLINT(bugprone-suspicious-include): under the macros above */

static void be_intel(uint64_t feature_control)
{
    cpu = (__typeof__(cpu)){.leaf_1_ecx = CPUID_1_ECX_VMX | CPUID_1_ECX_XSAVE,
                            .extended = {.eax = 0xd, .edx = CPUID_X1_EDX_NX},
                            .msr = MSR_FEATURE_CONTROL,
                            .msr_value = feature_control};
}

TEST(feature_control_may_be_unlocked_or_locked_on)
{
    be_intel(0);
    assert_null(arch_problem());
    be_intel(5);
    assert_null(arch_problem());
}

/* 3 allows VMX only inside SMX. */
TEST(feature_control_locked_off_points_to_the_firmware_settings)
{
    be_intel(1);
    assert_contains(arch_problem(), "VT-x in the firmware settings");
    be_intel(3);
    assert_contains(arch_problem(), "VT-x in the firmware settings");
}

TEST(so_does_a_limit_on_cpuids_leaves)
{
    be_intel(5);
    cpu.extended.eax = 2;
    assert_contains(arch_problem(), "Limit CPUID Maxval");
}

TEST(so_does_svm_locked_off)
{
    be_intel(0);
    cpu.leaf_1_ecx = CPUID_1_ECX_XSAVE;
    cpu.extended.ecx = CPUID_X1_ECX_SVM;
    cpu.msr = MSR_VM_CR;
    assert_null(arch_problem());
    cpu.msr_value = VM_CR_SVM_DISABLED;
    assert_contains(arch_problem(), "(AMD-V) in the firmware settings");
}

TEST(five_level_paging_and_missing_features_are_refused_by_name)
{
    be_intel(0);
    cpu.cr4 = CR4_LA57;
    assert_contains(arch_problem(), "5-level paging");
    cpu.extended.edx = 0;
    assert_contains(arch_problem(), "no-execute");
    cpu.leaf_1_ecx = CPUID_1_ECX_VMX;
    assert_contains(arch_problem(), "XSAVE");
}

static bool finds_sbpb(struct cpu_facts facts, bool accepted)
{
    listed = facts;
    cpu.msr = accepted ? 0x49 : 0;
    barriers_tried = 0;
    facts = arch_cpu_facts();
    return cpu_has_sbpb(&facts) && cpu_ibpb_forgets_branch_types(&facts);
}

TEST(sbpb_is_tried_only_on_a_real_zen_3_or_later)
{
    struct cpu_facts virtual_cpu = amd(0x19);

    virtual_cpu.leaf1_ecx = BIT(31);
    assert_true(finds_sbpb(amd(0x19), true));
    assert_false(finds_sbpb(amd(0x19), false));
    assert_int_equal(barriers_tried, 1);
    assert_false(finds_sbpb(virtual_cpu, true) || barriers_tried != 0);
    assert_false(finds_sbpb(amd(0x17), true) || barriers_tried != 0);
}

TEST(each_vendor_has_the_microcodes_revision_in_its_own_half)
{
    cpu.msr = 0x8b;
    cpu.msr_value = UINT64_C(0x1100000022);
    listed = intel(0x5e);
    assert_int_equal(arch_cpu_facts().microcode, 0x11);
    listed = amd(0x17);
    assert_int_equal(arch_cpu_facts().microcode, 0x22);
    cpu.msr = 0;
    assert_int_equal(arch_cpu_facts().microcode, 0);
}

TEST(ring_0_is_told_which_errata_msrs_it_may_read)
{
    struct cpu_facts zen2 = make_cpu("AuthenticAMD", 0x17, 0x71);
    struct boot_cpu described;

    cpu.msr = 0xc001102e;
    arch_find_errata(&described, &zen2);
    assert_int_equal(described.erratum_count, 3);
    for (uint32_t i = 0; i < described.erratum_count; i++)
        assert_int_equal(described.errata[i].readable, described.errata[i].msr == cpu.msr);
}
