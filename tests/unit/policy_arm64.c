/* The arm64 policy, on the MIDRs and ID fields of real cores. */
#include "abi/smccc.h"
#include "lib/policy/policy.h"
#include "lib/policy/profiles.h"
#include "tests/unit/unit.h"

#define YES SMCCC_PRESENT
#define NO  SMCCC_UNSUPPORTED

#define HARDENED "Mitigation: Branch predictor hardening"
#define CSV2     "Mitigation: CSV2"

/* With the answers of a firmware that does all it can. */
static const struct arm64_facts a53 = {0x410fd034, 0, 0, 0, SMCCC_NOT_NEEDED, SMCCC_NOT_NEEDED};
static const struct arm64_facts a57 = {0x411fd070, 0, 0, 0, YES, YES};
static const struct arm64_facts a72_r0 = {0x410fd083, 0, 0, 0, YES, YES};
static const struct arm64_facts a72_r1 = {0x411fd080, 1, 0, 0, SMCCC_NOT_NEEDED, YES};
static const struct arm64_facts a73_r0 = {0x410fd092, 0, 0, 0, YES, YES};
static const struct arm64_facts a73_r1 = {0x411fd090, 1, 0, 0, SMCCC_NOT_NEEDED, YES};
static const struct arm64_facts a75_r2 = {0x412fd0a1, 0, 0, 0, YES, YES};
static const struct arm64_facts a76 = {0x414fd0b1, 1, 0, 0, SMCCC_NOT_NEEDED, NO};
static const struct arm64_facts n1 = {0x414fd0c1, 1, 0, 0, SMCCC_NOT_NEEDED, NO};

static struct decision decision;

static bool decide(struct arm64_facts cpu, const char *options)
{
    struct cpu_facts facts = {.architecture = ARCHITECTURE_ARM64, .arm64 = cpu};
    return policy_decide(&decision, &facts, options);
}

/* `detail` is the loop's count or the firmware's function. */
#define assert_decides(cpu, options, wanted, detail, text)                                         \
    do {                                                                                           \
        assert_true(decide(cpu, options));                                                         \
        assert_string_equal(decision.status, text);                                                \
        assert_int_equal(decision.defences.flush, wanted);                                         \
        assert_int_equal(decision.defences.loops | decision.defences.firmware_call, detail);       \
    } while (0)

static struct arm64_facts answering(struct arm64_facts cpu, int32_t first, int32_t third)
{
    cpu.workaround_1 = first;
    cpu.workaround_3 = third;
    return cpu;
}

TEST(each_core_by_default)
{
    assert_decides(a53, "", DEFENCE_NONE, 0, "Not affected");
    assert_decides(a57, "", DEFENCE_LOOP, 8, HARDENED ", BHB");
    assert_decides(a72_r0, "", DEFENCE_LOOP, 8, HARDENED ", BHB, but not BSE");
    assert_decides(a72_r1, "", DEFENCE_LOOP, 8, CSV2 ", BHB");
    assert_decides(a73_r0, "", DEFENCE_FIRMWARE, SMCCC_WORKAROUND_3, HARDENED ", BHB, BSE");
    assert_decides(a73_r1, "", DEFENCE_FIRMWARE, SMCCC_WORKAROUND_3, CSV2 ", BHB, BSE");
    assert_decides(a75_r2, "", DEFENCE_FIRMWARE, SMCCC_WORKAROUND_3, HARDENED ", BHB, BSE");
    assert_decides(a76, "", DEFENCE_LOOP, 24, CSV2 ", BHB");
    assert_decides(n1, "", DEFENCE_LOOP, 24, CSV2 ", BHB");
}

TEST(spectre_bse_changes_only_a72_r0)
{
    const char *on = "spectre_bse";
    assert_decides(a72_r0, on, DEFENCE_FIRMWARE, SMCCC_WORKAROUND_1, HARDENED ", BHB, BSE");
    assert_decides(a72_r1, on, DEFENCE_LOOP, 8, CSV2 ", BHB");
    assert_decides(a57, on, DEFENCE_LOOP, 8, HARDENED ", BHB");
    assert_decides(a75_r2, on, DEFENCE_FIRMWARE, SMCCC_WORKAROUND_3, HARDENED ", BHB, BSE");
    assert_decides(answering(a72_r0, SMCCC_NOT_NEEDED, YES), on, DEFENCE_LOOP, 8,
                   CSV2 ", BHB, but not BSE");
}

TEST(options_turn_the_defence_off)
{
    assert_decides(a72_r0, "nospectre_bhb spectre_bse", DEFENCE_NONE, 0,
                   HARDENED ", but not BHB or BSE");
    assert_decides(a76, "nospectre_bhb", DEFENCE_NONE, 0, CSV2 ", but not BHB");
    assert_decides(a72_r0, "mitigations=off spectre_bse", DEFENCE_NONE, 0, "Vulnerable");
    assert_decides(a76, "mitigations=off", DEFENCE_NONE, 0, CSV2 ", but not BHB");
    assert_decides(a53, "mitigations=off", DEFENCE_NONE, 0, "Not affected");
    assert_decides(a76, "mitigations=off mitigations=auto", DEFENCE_LOOP, 24, CSV2 ", BHB");
}

TEST(nospectre_v2_matters_only_to_a_core_that_needs_the_firmware)
{
    assert_decides(a72_r0, "nospectre_v2", DEFENCE_NONE, 0, "Vulnerable");
    assert_contains(decision.reason, "nospectre_v2");
    assert_decides(a76, "nospectre_v2", DEFENCE_LOOP, 24, CSV2 ", BHB");
    assert_decides(a53, "nospectre_v2", DEFENCE_NONE, 0, "Not affected");
}

TEST(other_makers_cores_are_listed_too)
{
    const struct arm64_facts tsv110 = {0x481fd010, 0, 0, 0, NO, NO};
    const struct arm64_facts kryo_silver = {0x51af8014, 0, 0, 0, NO, NO};
    const struct arm64_facts ampere1 = {0xc00fac30, 1, 0, 0, NO, NO};

    assert_decides(tsv110, "", DEFENCE_LOOP, 32, CSV2 ", BHB");
    assert_decides(kryo_silver, "", DEFENCE_NONE, 0, "Not affected");
    assert_decides(ampere1, "", DEFENCE_LOOP, 11, CSV2 ", BHB");
}

TEST(firmware_without_the_calls_is_named_as_the_cause)
{
    for (int32_t answer = -3; answer < 0; answer++) {
        assert_decides(answering(a72_r0, answer, answer), "spectre_bse", DEFENCE_NONE, 0,
                       "Vulnerable");
        assert_contains(decision.reason, "lacks WORKAROUND_1");
    }
    assert_decides(answering(a73_r1, NO, NO), "", DEFENCE_NONE, 0, CSV2 ", but not BHB or BSE");
    assert_contains(decision.reason, "lacks WORKAROUND_3");
    assert_decides(answering(a76, NO, NO), "", DEFENCE_LOOP, 24, CSV2 ", BHB");
    assert_decides(answering(a53, NO, NO), "", DEFENCE_NONE, 0, "Not affected");
}

TEST(csv2_3_comes_before_ecbhb_before_clrbhb_before_the_loop)
{
    struct arm64_facts cpu = a76;
    cpu.clrbhb = 1;
    assert_decides(cpu, "", DEFENCE_CLRBHB, 0, CSV2 ", BHB");
    cpu.ecbhb = 1;
    assert_decides(cpu, "", DEFENCE_NONE, 0, CSV2 ", BHB");
    assert_decides(cpu, "nospectre_bhb", DEFENCE_NONE, 0, CSV2 ", but not BHB");
    cpu.csv2 = 3;
    assert_decides(cpu, "", DEFENCE_NONE, 0, "Not affected");
}

TEST(an_unknown_core_is_presumed_affected)
{
    struct arm64_facts cpu = a76;
    cpu.midr = 0x004fd0b1; /* the same part from another implementer */
    assert_decides(cpu, "", DEFENCE_NONE, 0, CSV2 ", but not BHB");
    assert_decides(answering(cpu, NO, YES), "", DEFENCE_FIRMWARE, SMCCC_WORKAROUND_3, CSV2 ", BHB");
}

TEST(flush_overrides_but_the_status_stays_true)
{
    assert_decides(a72_r0, "flush=firmware", DEFENCE_FIRMWARE, SMCCC_WORKAROUND_1,
                   HARDENED ", BHB, BSE");
    assert_decides(a76, "flush=firmware", DEFENCE_NONE, 0, CSV2 ", but not BHB");
    assert_decides(a76, "flush=clrbhb", DEFENCE_CLRBHB, 0, CSV2 ", but not BHB");
    assert_decides(a73_r1, "flush=loop", DEFENCE_LOOP, 132, CSV2 ", but not BHB or BSE");
}

TEST(a_profile_cannot_supply_a_firmware_call)
{
    const char *options = "spectre_bse profile=cortex-a72-r0";
    assert_decides(answering(a76, NO, NO), options, DEFENCE_NONE, 0, "Vulnerable");
    assert_decides(a76, options, DEFENCE_FIRMWARE, SMCCC_WORKAROUND_1, HARDENED ", BHB, BSE");

    assert_true(policy_decide(&decision, &cpu_profiles[0].facts, options));
    assert_int_equal(decision.architecture, ARCHITECTURE_ARM64);
    assert_int_equal(decision.defences.flush, DEFENCE_FIRMWARE);
    assert_string_equal(decision.ignored, "");
}

TEST(the_other_architectures_words_are_reported)
{
    assert_true(decide(a76, "vmscape=off spectre_bse=on"));
    assert_contains(decision.ignored, "vmscape=off");
    assert_contains(decision.ignored, "spectre_bse=on");
    assert_false(decide(a76, "flush=ibpb"));
    assert_string_equal(decision.error, "flush=ibpb does not exist on arm64");

    assert_true(policy_decide(&decision, &cpu_profiles[0].facts, "spectre_bse"));
    assert_contains(decision.ignored, "spectre_bse");
    assert_false(policy_decide(&decision, &cpu_profiles[0].facts, "flush=loop"));
}
