/* The loader against made-up CPUs, as UEFI may leave them. */
#include "lib/x86.h"
#include "tests/unit/unit.h"

static struct {
    uint32_t leaf_1_ecx;
    struct cpuid extended;
    uint32_t msr; /* the only one that it has */
    uint64_t msr_value, cr4;
} cpu;

static uint64_t fake_rdmsr(uint32_t msr)
{
    assert_int_equal(msr, cpu.msr);
    return cpu.msr_value;
}

#undef READ_REGISTER
#define READ_REGISTER(name)  cpu.name
#define rdmsr                fake_rdmsr
#define cpuid(leaf, subleaf) ((leaf) == 1 ? (struct cpuid){.ecx = cpu.leaf_1_ecx} : cpu.extended)
#include "boot/x86/arch.c" /* NOLINT(bugprone-suspicious-include): under the macros above */

static void be_intel(uint64_t feature_control)
{
    cpu = (__typeof__(cpu)){.leaf_1_ecx = CPUID_1_ECX_VMX | CPUID_1_ECX_XSAVE,
                            .extended.edx = CPUID_X1_EDX_NX,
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
