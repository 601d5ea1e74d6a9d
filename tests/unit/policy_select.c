/* What the policy selects, for which CPU and options. */
#include "tests/unit/policy_cpus.h"

#include <stdio.h>

#define SKYLAKE  0x5e
#define ICE_LAKE 0x6a

enum condition {
    NO,
    YES,
    EITHER
};

struct row {
    const char *option;
    enum condition guest_host, ibpb, bhi_ctrl;
    enum defence defence;
};

static const struct row rows[] = {
    {"vmscape=off", EITHER, EITHER, EITHER, DEFENCE_NONE},
    {"vmscape=ibpb", EITHER, YES, EITHER, DEFENCE_IBPB},
    {"vmscape=ibpb", EITHER, NO, EITHER, DEFENCE_NONE},
    {"", NO, EITHER, EITHER, DEFENCE_NONE},
    {"", YES, YES, NO, DEFENCE_IBPB},
    {"", YES, EITHER, YES, DEFENCE_BHB_LONG},
    {"", YES, NO, NO, DEFENCE_NONE},
    {"vmscape=auto", NO, EITHER, EITHER, DEFENCE_NONE},
    {"vmscape=auto", YES, YES, NO, DEFENCE_IBPB},
    {"vmscape=auto", YES, EITHER, YES, DEFENCE_BHB_LONG},
    {"vmscape=auto", YES, NO, NO, DEFENCE_NONE},
    {"vmscape=force", EITHER, YES, NO, DEFENCE_IBPB},
    {"vmscape=force", EITHER, EITHER, YES, DEFENCE_BHB_LONG},
    {"vmscape=force", EITHER, NO, NO, DEFENCE_NONE},
    {"vmscape=on", EITHER, YES, NO, DEFENCE_IBPB},
    {"vmscape=on", EITHER, EITHER, YES, DEFENCE_BHB_LONG},
    {"vmscape=on", EITHER, NO, NO, DEFENCE_NONE},
};

static const char *const statuses[X86_DEFENCE_COUNT] = {VULNERABLE, BY_BHB_CLEAR, BY_BHB_CLEAR,
                                                        BY_IBPB};

static bool allows(enum condition condition, bool value)
{
    return condition == EITHER || (condition == YES) == value;
}

/* Returns how many of the eight combinations of conditions the row covers. */
static unsigned check_row(const struct row *row, struct cpu_facts cpu, bool affected)
{
    unsigned covered = 0;
    for (unsigned bits = 0; bits < 8; bits++) {
        bool guest_host = bits & 1;
        bool ibpb = bits & 2;
        bool bhi_ctrl = bits & 4;
        if (!allows(row->guest_host, guest_host) || !allows(row->ibpb, ibpb) ||
            !allows(row->bhi_ctrl, bhi_ctrl))
            continue;
        covered++;

        char options[64];
        snprintf(options, sizeof options, "%s %s", row->option,
                 guest_host ? "" : "mitigations=auto,no_guest_host");
        cpu.leaf7_edx = ibpb ? BIT(26) : 0;
        cpu.leaf7_2_edx = bhi_ctrl ? BIT(4) : 0;
        struct decision decision = decide(cpu, options);
        assert_int_equal(decision.defences.flush, affected ? row->defence : DEFENCE_NONE);
        assert_string_equal(decision.status, affected ? statuses[row->defence] : NOT_AFFECTED);
        assert_string_equal(decision.ignored, "");
        assert_false(decision.overridden);
    }
    return covered;
}

TEST(every_row_holds_on_an_affected_cpu)
{
    unsigned covered = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        covered += check_row(&rows[i], intel(SKYLAKE), true);
    assert_int_equal(covered, 6 * 8);
}

TEST(only_force_acts_on_an_unlisted_or_virtual_cpu)
{
    struct cpu_facts virtual_cpu = intel(SKYLAKE);
    virtual_cpu.leaf1_ecx = BIT(31);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool forced = strcmp(rows[i].option, "vmscape=force") == 0;
        check_row(&rows[i], intel(ICE_LAKE), forced);
        check_row(&rows[i], virtual_cpu, forced);
    }
    assert_contains(decide(virtual_cpu, "").reason, "vmscape=force");
    assert_contains(decide(intel(0x5c), "").reason, "not in Linux's table");
}

TEST(exactly_the_listed_intel_models_are_affected)
{
    static const uint8_t listed[] = {
        0x2a, 0x2d, 0x3a, 0x3c, 0x3d, 0x3e, 0x3f, 0x45, 0x46, 0x47, 0x4e, 0x4f,
        0x55, 0x56, 0x5e, 0x66, 0x8e, 0x8f, 0x97, 0x9a, 0x9e, 0xa5, 0xa6, 0xaa,
        0xad, 0xaf, 0xb5, 0xb7, 0xba, 0xbd, 0xbe, 0xbf, 0xc5, 0xc6, 0xcf,
    };
    for (uint32_t model = 0; model <= 0xff; model++) {
        bool is_listed = memchr(listed, (int)model, sizeof listed) != NULL;
        for (uint32_t stepping = 0; stepping <= 0xf; stepping++) {
            struct cpu_facts cpu = intel(model);
            cpu.leaf1_eax |= stepping;
            assert_string_equal(decide(cpu, "").status, is_listed ? BY_IBPB : NOT_AFFECTED);
        }
    }
}

TEST(exactly_the_zen_families_are_affected)
{
    for (uint32_t family = 5; family <= 0x20; family++) {
        bool is_zen = family == 0x17 || family == 0x19 || family == 0x1a;
        for (uint32_t model = 0; model <= 0xff; model++) {
            assert_string_equal(decide(make_cpu("AuthenticAMD", family, model), "").status,
                                is_zen ? VULNERABLE : NOT_AFFECTED);
            assert_string_equal(decide(make_cpu("HygonGenuine", family, model), "").status,
                                family == 0x18 ? VULNERABLE : NOT_AFFECTED);
        }
    }
    assert_string_equal(decide(make_cpu("GenuineIntel", 0x13, SKYLAKE), "").status, NOT_AFFECTED);
    assert_string_equal(decide(make_cpu("CentaurHauls", 6, SKYLAKE), "").status, NOT_AFFECTED);
}

TEST(each_profile_replaces_the_cpu)
{
    static const struct {
        const char *option;
        const char *status;
        enum defence defence;
        enum rsb_step rsb_step;
        bool eibrs, auto_ibrs;
    } expected[] = {
        {"profile=skylake", BY_IBPB, DEFENCE_IBPB, RSB_STEP_FILL, false, false},
        {"profile=icelake", NOT_AFFECTED, DEFENCE_NONE, RSB_STEP_ONE_CALL, true, false},
        {"profile=alderlake", BY_BHB_CLEAR, DEFENCE_BHB_LONG, RSB_STEP_ONE_CALL, true, false},
        {"profile=zen4", BY_IBPB, DEFENCE_IBPB, RSB_STEP_NONE, false, true},
        {"profile=zen5", BY_IBPB, DEFENCE_IBPB, RSB_STEP_NONE, false, true},
    };
    struct cpu_facts machine = amd(0x17);
    machine.leaf1_ecx = BIT(31);
    assert_null(decide(machine, "").profile);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct decision decision = decide(machine, expected[i].option);
        assert_ptr_equal(decision.profile, &cpu_profiles[i]);
        assert_string_equal(decision.status, expected[i].status);
        assert_int_equal(decision.defences.flush, expected[i].defence);
        assert_int_equal(decision.defences.rsb_step, expected[i].rsb_step);
        assert_int_equal(uses_eibrs(decision), expected[i].eibrs);
        assert_int_equal(decision.defences.auto_ibrs, expected[i].auto_ibrs);
        assert_false(uses_sbpb(decision) || decision.defences.ibpb_fill);
    }
}

TEST(flush_overrides_the_defence)
{
    for (enum defence defence = 0; defence < X86_DEFENCE_COUNT; defence++) {
        char options[64];
        snprintf(options, sizeof options, "flush=%s vmscape=off", defence_kinds[defence].name);
        struct decision decision = decide(intel(SKYLAKE), options);
        assert_int_equal(decision.defences.flush, defence);
        assert_string_equal(decision.status, statuses[defence]);
        assert_contains(decision.reason, "flush=");
        assert_true(decision.overridden);

        decision = decide(intel(ICE_LAKE), options);
        assert_int_equal(decision.defences.flush, defence);
        assert_string_equal(decision.status,
                            defence == DEFENCE_NONE ? NOT_AFFECTED : statuses[defence]);
    }
}

TEST(a_fill_follows_an_ibpb_that_keeps_returns)
{
    struct cpu_facts cpu = amd(0x19);
    assert_true(decide(cpu, "").defences.ibpb_fill);
    cpu.leaf80000008_ebx |= BIT(30);
    assert_false(decide(cpu, "").defences.ibpb_fill);
    assert_false(decide(intel(SKYLAKE), "").defences.ibpb_fill);
}

static struct cpu_facts with_eibrs(uint32_t model)
{
    struct cpu_facts cpu = intel(model);
    cpu.arch_capabilities = BIT(1);
    return cpu;
}

TEST(the_rsb_step_follows_the_kind_of_ibrs)
{
    struct cpu_facts cpu = with_eibrs(0x97);
    assert_int_equal(decide(cpu, "").defences.rsb_step, RSB_STEP_ONE_CALL);
    cpu.arch_capabilities |= BIT(24);
    assert_int_equal(decide(cpu, "").defences.rsb_step, RSB_STEP_NONE);
    cpu.leaf7_edx = 0;
    assert_false(uses_eibrs(decide(cpu, "")));
    assert_int_equal(decide(cpu, "").defences.rsb_step, RSB_STEP_FILL);

    static const uint8_t exempt[] = {0x7a, 0x86, 0x96, 0x9c};
    for (size_t i = 0; i < COUNT_OF(exempt); i++)
        assert_int_equal(decide(with_eibrs(exempt[i]), "").defences.rsb_step, RSB_STEP_NONE);
}

TEST(ice_lakes_excuse_is_given_only_while_linux_clears_on_each_exit)
{
    static const char *const on[] = {"", "spectre_bhi=vmexit", "mitigations=off spectre_bhi=on",
                                     "spectre_v2=retpoline,lfence"};
    static const char *const off[] = {"spectre_bhi=off", "nospectre_v2 spectre_bhi=on",
                                      "mitigations=auto,no_guest_host", "spectre_v2=retpoline"};

    for (size_t i = 0; i < COUNT_OF(on); i++) {
        assert_contains(decide(with_eibrs(ICE_LAKE), on[i]).reason, "runs the short BHB clear");
        assert_contains(decide(with_eibrs(ICE_LAKE), off[i]).reason, "that clear is off");
        assert_string_equal(decide(with_eibrs(ICE_LAKE), off[i]).status, NOT_AFFECTED);
    }
}

TEST(the_clear_is_called_enough_only_beside_eibrs)
{
    static const char *const without[] = {"spectre_v2=off", "spectre_v2=retpoline",
                                          "spectre_v2=ibrs", "mitigations=off vmscape=on"};
    struct cpu_facts cpu = with_eibrs(0x97);

    cpu.leaf7_2_edx = BIT(4);
    assert_contains(decide(cpu, "spectre_bhi=off").reason, "is enough");
    for (size_t i = 0; i < COUNT_OF(without); i++) {
        assert_contains(decide(cpu, without[i]).reason, "eIBRS is off");
        assert_string_equal(decide(cpu, without[i]).status, BY_BHB_CLEAR);
    }
}

TEST(force_outlasts_a_later_word_but_auto)
{
    assert_string_equal(decide(intel(ICE_LAKE), "vmscape=force vmscape=off").status, VULNERABLE);
    assert_string_equal(decide(intel(ICE_LAKE), "vmscape=force vmscape=auto").status, NOT_AFFECTED);
}

static const char *note_if_virtual(struct cpu_facts cpu, const char *options)
{
    struct decision on_bare_metal = decide(cpu, options);

    assert_null(policy_nesting_note(&on_bare_metal, &cpu));
    cpu.leaf1_ecx = BIT(31);
    struct decision decision = decide(cpu, options);
    return policy_nesting_note(&decision, &cpu);
}

TEST(no_flush_under_a_hypervisor_comes_with_a_note)
{
    assert_contains(note_if_virtual(intel(SKYLAKE), ""), "its own IBPB");
    assert_contains(note_if_virtual(intel(SKYLAKE), "profile=zen4 flush=none"), "its own IBPB");
    assert_null(note_if_virtual(intel(SKYLAKE), "vmscape=force"));
    assert_contains(note_if_virtual(amd(0x19), ""), "may not make");
    assert_null(note_if_virtual(amd(0x19), "vmscape=force"));
    assert_null(note_if_virtual(amd(0x19), "profile=icelake"));
}

TEST(ring_0_is_unprotected_only_with_both_of_its_vectors_off)
{
    for (size_t i = 0; i < cpu_profile_count; i++) {
        struct cpu_facts cpu = cpu_profiles[i].facts;
        if (cpu.architecture != ARCHITECTURE_X86)
            continue;
        struct decision usual = decide(cpu, "");
        const char *const one_off[] = {"mitigations=,no_user_kernel", "mitigations=,no_guest_host"};
        for (size_t j = 0; j < COUNT_OF(one_off); j++) {
            struct decision decision = decide(cpu, one_off[j]);
            assert_int_equal(uses_eibrs(decision), uses_eibrs(usual));
            assert_int_equal(decision.defences.auto_ibrs, usual.defences.auto_ibrs);
            assert_int_equal(decision.defences.rsb_step, usual.defences.rsb_step);
        }
        struct decision decision = decide(cpu, "mitigations=auto,no_user_kernel,no_guest_host");
        assert_false(uses_eibrs(decision) || decision.defences.auto_ibrs);
        assert_int_equal(decision.defences.rsb_step, RSB_STEP_NONE);
    }
}

TEST(smt_draws_a_warning_unless_the_sibling_is_kept_out)
{
    struct cpu_facts cpu = amd(0x19);
    cpu.leaf80000021_eax = BIT(8);
    assert_null(decide(cpu, "").smt_warning);
    cpu.smt_active = true;
    assert_string_equal(decide(cpu, "").smt_warning,
                        "VMSCAPE: SMT on, STIBP is required for full protection.");
    assert_string_equal(decide(cpu, "").status, BY_IBPB);
    assert_non_null(decide(cpu, "retbleed=force,ibpb").smt_warning);
    assert_null(decide(cpu, "vmscape=off").smt_warning);

    cpu.leaf80000008_ebx |= BIT(15) | BIT(17);
    assert_true(uses_stibp(decide(cpu, "")));
    assert_null(decide(cpu, "").smt_warning);
    assert_non_null(decide(cpu, "mitigations=,no_user_user,no_guest_guest").smt_warning);

    assert_null(decide(cpu, "profile=alderlake").smt_warning);
    assert_non_null(decide(cpu, "profile=alderlake mitigations=off vmscape=on").smt_warning);
}

TEST(spec_ctrl_is_enumerated_by_either_vendors_bits)
{
    static const struct {
        uint32_t leaf7_edx, leaf80000008_ebx;
        uint64_t bits;
    } cases[] = {
        {0, BIT(12), 0}, {0, BIT(14), 1},           {0, BIT(15), 2},
        {0, BIT(24), 4}, {BIT(26), 0, 1},           {BIT(26) | BIT(27) | BIT(31), 0, 7},
        {0, 0, 0},       {BIT(27) | BIT(31), 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cpu_facts cpu = {.leaf7_edx = cases[i].leaf7_edx,
                                .leaf80000008_ebx = cases[i].leaf80000008_ebx};
        assert_int_equal(cpu_spec_ctrl_bits(&cpu), cases[i].bits);
    }
    assert_true(cpu_has_arch_capabilities(&(struct cpu_facts){.leaf7_edx = BIT(29)}));
    assert_false(cpu_has_arch_capabilities(&(struct cpu_facts){.leaf7_edx = BIT(28)}));
}

TEST(this_machines_facts_agree_with_the_compilers)
{
    struct cpu_facts cpu = {.arch_capabilities = 42, .smt_active = true};
    cpu_facts_read(&cpu);
    assert_int_equal(strcmp(cpu.vendor, "GenuineIntel") == 0, __builtin_cpu_is("intel") != 0);
    assert_int_equal(strcmp(cpu.vendor, "AuthenticAMD") == 0, __builtin_cpu_is("amd") != 0);
    assert_int_equal((cpu.leaf1_ecx & BIT(23)) != 0, __builtin_cpu_supports("popcnt") != 0);
    assert_int_equal(cpu.arch_capabilities, 42);
    assert_true(cpu.smt_active);
}
