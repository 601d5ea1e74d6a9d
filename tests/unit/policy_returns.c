/* Retbleed and SRSO, and what their defences do to the flush. */
#include "tests/unit/policy_cpus.h"

#define SRSO "spec_rstack_overflow="

#define SBPB           BIT(27)
#define BRTYPE         BIT(28)
#define SRSO_NO        BIT(29)
#define USER_KERNEL_NO BIT(30)
#define BP_SPEC_REDUCE BIT(31)

#define ZEN2       amd(0x17)
#define ZEN3       zen(0x19, SBPB | BRTYPE)
#define RYZEN_ZEN5 zen(0x1a, SBPB | BRTYPE | USER_KERNEL_NO)
#define EPYC_ZEN5  zen(0x1a, SBPB | BRTYPE | USER_KERNEL_NO | BP_SPEC_REDUCE)

static struct cpu_facts zen(uint32_t family, uint64_t leaf80000021_eax)
{
    struct cpu_facts cpu = amd(family);
    cpu.leaf80000021_eax = (uint32_t)leaf80000021_eax;
    return cpu;
}

#define assert_on_vm_exit(cpu, options, expected)                                                  \
    do {                                                                                           \
        struct decision decision_ = decide(cpu, options);                                          \
        assert_string_equal(decision_.ignored, "");                                                \
        assert_int_equal(decision_.defences.rsb_step == RSB_STEP_IBPB, expected);                  \
        assert_int_equal(strcmp(decision_.status, ON_VM_EXIT) == 0, expected);                     \
        assert_true(!(expected) || decision_.defences.flush == DEFENCE_NONE);                      \
    } while (0)

TEST(retbleed_ibpb_needs_the_flaw_and_ibpb)
{
    assert_on_vm_exit(ZEN2, "retbleed=ibpb", true);
    assert_on_vm_exit(ZEN2, "retbleed=ibpb,nosmt vmscape=off mitigations=off", true);
    assert_on_vm_exit(ZEN2, "retbleed=ibpb retbleed=off", false);
    assert_on_vm_exit(ZEN2, "retbleed=ibpb,unret", false);
    assert_on_vm_exit(ZEN3, "retbleed=ibpb", false);
    assert_on_vm_exit(ZEN3, "retbleed=force,ibpb", true);
    assert_on_vm_exit(make_cpu("AuthenticAMD", 0x17, 1), "retbleed=ibpb", false);

    struct cpu_facts fixed = ZEN2;
    fixed.leaf80000008_ebx |= BIT(29);
    assert_on_vm_exit(fixed, "retbleed=ibpb", false);
}

TEST(on_intel_ibrs_takes_its_place)
{
    assert_on_vm_exit(intel(0x5e), "retbleed=ibpb", false);
    assert_on_vm_exit(intel(0x97), "retbleed=force,ibpb", false);
    assert_string_equal(decide(intel(0x5e), "retbleed=ibpb").ring0, "legacy IBRS");
    assert_string_equal(decide(intel(0x5e), "retbleed=unret mitigations=off").ring0, "legacy IBRS");
    assert_string_equal(decide(intel(0x3c), "retbleed=force").ring0, "legacy IBRS");
    assert_string_equal(decide(intel(0x5e), "retbleed=stuff").ring0, "no indirect branches");
}

TEST(srsos_barrier_needs_the_flaw_and_an_ibpb_that_forgets_branch_types)
{
    struct cpu_facts hygon = make_cpu("HygonGenuine", 0x18, 0);

    hygon.leaf80000008_ebx = BIT(12);
    assert_on_vm_exit(ZEN3, SRSO "ibpb-vmexit", true);
    assert_on_vm_exit(ZEN2, SRSO "ibpb-vmexit", true);
    assert_on_vm_exit(hygon, SRSO "ibpb-vmexit", false);
    assert_on_vm_exit(zen(0x19, 0), SRSO "ibpb-vmexit", false);
    assert_on_vm_exit(zen(0x19, BRTYPE | SRSO_NO), SRSO "ibpb-vmexit", false);
    assert_on_vm_exit(intel(0x5e), SRSO "ibpb-vmexit", false);
}

TEST(zen_1_and_2_have_no_srso_if_no_sibling_can_ever_run)
{
    struct cpu_facts single = ZEN2;

    single.smt_impossible = true;
    assert_on_vm_exit(single, SRSO "ibpb-vmexit", false);
    assert_on_vm_exit(ZEN2, SRSO "ibpb-vmexit nosmt=force", false);
    assert_on_vm_exit(ZEN2, SRSO "ibpb-vmexit nosmt", true);
    assert_on_vm_exit(ZEN3, SRSO "ibpb-vmexit nosmt=force", true);
}

TEST(ryzen_zen_5_has_it_by_default_and_epyc_never)
{
    assert_on_vm_exit(RYZEN_ZEN5, "", true);
    assert_on_vm_exit(RYZEN_ZEN5, "vmscape=off", true);
    assert_on_vm_exit(RYZEN_ZEN5, SRSO "safe-ret mitigations=off", true);
    assert_on_vm_exit(RYZEN_ZEN5, SRSO "off", false);
    assert_on_vm_exit(RYZEN_ZEN5, SRSO "microcode", false);
    assert_on_vm_exit(RYZEN_ZEN5, "mitigations=auto,no_guest_host", false);
    assert_on_vm_exit(EPYC_ZEN5, "", false);
    assert_on_vm_exit(EPYC_ZEN5, SRSO "ibpb-vmexit", false);
    assert_on_vm_exit(ZEN2, "profile=zen5 " SRSO "ibpb-vmexit", false);
}

TEST(zen_6_has_it_only_on_request)
{
    struct cpu_facts cpu = RYZEN_ZEN5;

    cpu.leaf80000021_ecx = BIT(8);
    assert_on_vm_exit(cpu, "", false);
    assert_on_vm_exit(cpu, SRSO "safe-ret", true);
}

TEST(an_experiment_gets_no_barrier_that_it_did_not_ask_for)
{
    assert_on_vm_exit(RYZEN_ZEN5, "flush=none", false);
    assert_on_vm_exit(RYZEN_ZEN5, "flush=none " SRSO "ibpb-vmexit", true);

    struct decision decision = decide(ZEN2, "retbleed=ibpb flush=bhb-long");
    assert_int_equal(decision.defences.rsb_step, RSB_STEP_IBPB);
    assert_int_equal(decision.defences.flush, DEFENCE_BHB_LONG);
}

TEST(srsos_plain_ibpb_replaces_the_flush_only_through_retbleed)
{
    struct decision both = decide(ZEN3, SRSO "ibpb");

    assert_string_equal(both.status, BY_IBPB);
    assert_int_equal(both.defences.rsb_step, RSB_STEP_IBPB);
    assert_on_vm_exit(ZEN2, SRSO "ibpb retbleed=off", true);
}

TEST(the_barrier_on_vm_exit_does_not_depend_on_vmscape)
{
    struct decision decision = decide(amd(0x15), "retbleed=ibpb");
    assert_int_equal(decision.defences.rsb_step, RSB_STEP_IBPB);
    assert_string_equal(decision.status, NOT_AFFECTED);
}

TEST(sbpb_is_used_only_where_srso_is_no_concern)
{
    assert_false(uses_sbpb(decide(zen(0x19, 0), SRSO "off")));
    assert_false(uses_sbpb(decide(ZEN3, "")));
    assert_false(uses_sbpb(decide(ZEN3, SRSO "microcode")));
    assert_false(uses_sbpb(decide(ZEN3, "mitigations=off " SRSO "ibpb-vmexit")));
    assert_false(uses_sbpb(decide(ZEN3, "retbleed=force,ibpb " SRSO "off")));
    assert_true(uses_sbpb(decide(ZEN3, SRSO "off")));
    assert_true(uses_sbpb(decide(ZEN3, "mitigations=off vmscape=ibpb")));
    assert_true(uses_sbpb(decide(zen(0x19, SBPB | SRSO_NO), "")));
}
