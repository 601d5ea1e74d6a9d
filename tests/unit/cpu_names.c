/* The table behind `policy --cpu`. */
#include "lab/explain/models.h"
#include "lab/explain/subject.h"
#include "lib/policy/arm64.h"
#include "lib/policy/cpu.h"
#include "tests/unit/unit.h"

#include <stdio.h>

TEST(every_name_leads_to_its_own_row)
{
    for (const struct cpu_model *row = cpu_models; row < cpu_models + cpu_model_count; row++) {
        for (struct text rest = text_of(row->names); rest.start != NULL;) {
            struct text each = text_split(&rest, ',');
            char name[64];

            snprintf(name, sizeof(name), "%.*s", (int)text_length(each), each.start);
            struct subject subject = subject_named(name);
            assert_ptr_equal(model_of(&subject.facts), row);
        }
    }
    for (size_t i = 0; i < arm64_core_count; i++)
        assert_int_equal(subject_named(arm64_cores[i].name).facts.arm64.midr, arm64_cores[i].midr);
}

TEST(a_profiles_name_gets_the_profiles_answer)
{
    for (size_t i = 0; i < cpu_profile_count; i++) {
        struct subject named = subject_named(cpu_profiles[i].name);
        struct decision ours, its;

        assert_true(policy_decide(&ours, &named.facts, ""));
        assert_true(policy_decide(&its, &cpu_profiles[i].facts, ""));
        assert_string_equal(ours.status, its.status);
        assert_ptr_equal(ours.ring0, its.ring0);
        assert_memory_equal(&ours.defences, &its.defences, sizeof(ours.defences));
    }
}

TEST(numbers_are_decimal_unless_they_show_otherwise)
{
    static const char *const alike[] = {"6:207", "6:0xcf", "0X6:0XCF:0", "6:cf", " 06h : CFh "};

    for (size_t i = 0; i < COUNT_OF(alike); i++)
        assert_int_equal(subject_named(alike[i]).facts.leaf1_eax, 0xc06f0);
    assert_int_equal(subject_named("25:17:1").facts.leaf1_eax, 0xa10f11);
    assert_string_equal(subject_named("0x18:0").facts.vendor, VENDOR_HYGON);
    assert_int_equal(subject_named("0x414FD0B1").facts.arm64.midr, 0x414fd0b1);
}

TEST(a_stepping_or_a_neighbouring_model_picks_the_features)
{
    struct subject skylake = subject_named("6:0x55:4"), cascade_lake = subject_named("6:0x55:7");
    struct subject zen3 = subject_named("0x19:0x40"), zen4 = subject_named("0x19:0x7c");

    assert_false(cpu_has_eibrs(&skylake.facts));
    assert_true(cpu_has_eibrs(&cascade_lake.facts));
    assert_int_equal(cascade_lake.gaps, 0);
    assert_int_equal(subject_named("6:0x55").gaps, BIT(GAP_ARCH_CAPABILITIES));
    assert_false(cpu_has_auto_ibrs(&zen3.facts));
    assert_true(cpu_has_auto_ibrs(&zen4.facts));
}

TEST(an_unknown_model_is_called_a_guess)
{
    struct subject subject = subject_named("6:0xfe");

    assert_contains(subject.name, "unknown model");
    assert_contains(subject.assumed, "guesses");
}
