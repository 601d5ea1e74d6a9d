/* STIBP, the warning about SMT, and the options that turn SMT off. */
#include "tests/unit/policy_cpus.h"

#define WARNS   "warns"
#define STIBP   "STIBP"
#define SMT_OFF "off"
#define QUIET   "quiet"

static struct cpu_facts zen(uint32_t family, uint64_t controls)
{
    struct cpu_facts cpu = amd(family);
    cpu.leaf80000008_ebx |= (uint32_t)controls;
    cpu.smt_active = true;
    return cpu;
}

static struct cpu_facts core(uint32_t model, uint64_t capabilities)
{
    struct cpu_facts cpu = intel(model);
    cpu.leaf7_edx |= BIT(27);
    cpu.arch_capabilities = capabilities;
    cpu.smt_active = true;
    return cpu;
}

#define ZEN1         zen(0x17, 0)
#define ZEN2         zen(0x17, BIT(15))
#define ZEN3         zen(0x19, BIT(15) | BIT(17))
#define SKYLAKE      core(0x5e, 0)
#define CASCADE_LAKE core(0x55, BIT(0) | BIT(1) | BIT(5))
#define ALDER_LAKE   core(0x97, BIT(0) | BIT(1) | BIT(5))

static const char *outcome(struct cpu_facts cpu, const char *options)
{
    struct decision decision = decide(cpu, options);

    assert_string_equal(decision.ignored, "");
    assert_true(decision.smt_off + uses_stibp(decision) + (decision.smt_warning != NULL) <= 1);
    if (decision.smt_warning != NULL)
        return WARNS;
    return decision.smt_off ? SMT_OFF : uses_stibp(decision) ? STIBP : QUIET;
}

TEST(zen_1_and_2_keep_stibp_on_for_retbleed)
{
    assert_string_equal(outcome(ZEN2, ""), STIBP);
    assert_string_equal(outcome(ZEN2, "retbleed=ibpb"), STIBP);
    assert_string_equal(outcome(ZEN2, "retbleed=stuff"), STIBP);
    assert_string_equal(outcome(ZEN2, "retbleed=off"), WARNS);
    assert_string_equal(outcome(ZEN2, "spectre_v2_user=off"), WARNS);
    assert_string_equal(outcome(ZEN1, ""), WARNS);
}

TEST(stibp_for_each_task_is_raised_as_under_auto)
{
    assert_string_equal(outcome(ZEN3, "mitigations=,no_cross_thread"), WARNS);
    assert_string_equal(outcome(ZEN3, "mitigations=,no_cross_thread spectre_v2_user=prctl"), STIBP);
    assert_string_equal(outcome(ZEN2, "spectre_v2_user=seccomp,ibpb"), STIBP);
    assert_string_equal(outcome(SKYLAKE, "spectre_v2_user=prctl,ibpb"), WARNS);
    assert_string_equal(outcome(SKYLAKE, "spectre_v2_user=seccomp"), WARNS);
}

TEST(spectre_v2_on_and_off_win_over_spectre_v2_user)
{
    assert_string_equal(outcome(SKYLAKE, "spectre_v2=on spectre_v2_user=off"), STIBP);
    assert_string_equal(outcome(SKYLAKE, "spectre_v2=off spectre_v2_user=on"), WARNS);
    assert_string_equal(outcome(ZEN3, "nospectre_v2"), WARNS);
    assert_string_equal(outcome(ALDER_LAKE, "spectre_v2=on"), QUIET);
    assert_string_equal(outcome(ALDER_LAKE, "spectre_v2=retpoline"), WARNS);
}

TEST(nosmt_leaves_nothing_to_warn_of)
{
    assert_string_equal(outcome(SKYLAKE, "nosmt"), SMT_OFF);
    assert_string_equal(outcome(ZEN3, "nosmt=force"), SMT_OFF);
}

TEST(the_other_options_turn_smt_off_only_for_a_flaw_that_the_cpu_has)
{
    assert_string_equal(outcome(SKYLAKE, "mitigations=auto,nosmt"), SMT_OFF);
    assert_string_equal(outcome(SKYLAKE, "mitigations=auto,nosmt,no_cross_thread"), WARNS);
    assert_string_equal(outcome(CASCADE_LAKE, "mitigations=auto,nosmt"), SMT_OFF);
    assert_string_equal(outcome(ALDER_LAKE, "mitigations=auto,nosmt"), QUIET);
    assert_string_equal(outcome(ZEN1, "mitigations=auto,nosmt"), SMT_OFF);
    assert_string_equal(outcome(ZEN2, "mitigations=auto,nosmt"), STIBP);

    assert_string_equal(outcome(ZEN1, "retbleed=auto,nosmt"), SMT_OFF);
    assert_string_equal(outcome(ZEN2, "retbleed=auto,nosmt"), STIBP);
    assert_string_equal(outcome(SKYLAKE, "retbleed=auto,nosmt"), WARNS);
    assert_string_equal(outcome(SKYLAKE, "mds=full,nosmt"), SMT_OFF);
    assert_string_equal(outcome(CASCADE_LAKE, "mds=full,nosmt l1tf=full"), QUIET);
    assert_string_equal(outcome(CASCADE_LAKE, "mmio_stale_data=full,nosmt"), SMT_OFF);
}
