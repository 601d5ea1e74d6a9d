/* What depends on the microcode, and the bits that bare metal needs. */
#include "boot/describe.h"
#include "lib/format.h"
#include "lib/policy/errata.h"
#include "tests/unit/policy_cpus.h"

#define ZEN2_BITS "c00110e3:1 c001102e:33 "
#define ZENBLEED  "c0011029:9 "
#define ZEN4_BITS "c001102e:5 "

static const char *bits_for(struct cpu_facts cpu, uint32_t microcode)
{
    static char text[64];
    struct boot_erratum errata[BOOT_MAX_ERRATA];
    size_t length = 0;

    cpu.microcode = microcode;
    text[0] = '\0';
    for (uint32_t i = 0, count = errata_list(errata, &cpu); i < count; i++)
        length +=
            format(text + length, sizeof(text) - length, "%x:%u ", errata[i].msr, errata[i].bit);
    return text;
}

TEST(exactly_zen_2_and_zen_4_get_bits)
{
    for (uint32_t family = 0x15; family <= 0x1b; family++) {
        for (uint32_t model = 0; model <= 0xff; model++) {
            uint32_t group = model >> 4;
            bool zen2 = family == 0x17 && (group == 3 || group == 4 || group == 6 || group == 7 ||
                                           group == 0xa || model == 0x90 || model == 0x91);
            bool zen4 = family == 0x19 && (group == 1 || (group >= 6 && group <= 0xa));

            assert_string_equal(bits_for(make_cpu("AuthenticAMD", family, model), 0),
                                zen2   ? ZEN2_BITS ZENBLEED
                                : zen4 ? ZEN4_BITS
                                       : "");
            assert_string_equal(bits_for(make_cpu("HygonGenuine", family, model), 0), "");
        }
    }
}

TEST(none_is_set_under_a_hypervisor)
{
    struct cpu_facts zen2 = make_cpu("AuthenticAMD", 0x17, 0x31);
    struct cpu_facts zen4 = make_cpu("AuthenticAMD", 0x19, 0x61);

    zen2.leaf1_ecx = zen4.leaf1_ecx = BIT(31);
    assert_string_equal(bits_for(zen2, 0), "");
    assert_string_equal(bits_for(zen4, 0), "");
}

TEST(zenbleeds_bit_is_left_out_from_the_mending_microcode_on)
{
    static const uint32_t fixed[][2] = {{0x31, 0x0830107b},
                                        {0x60, 0x0860010c},
                                        {0x68, 0x08608107},
                                        {0x71, 0x08701033},
                                        {0xa0, 0x08a00009}};

    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        struct cpu_facts cpu = make_cpu("AuthenticAMD", 0x17, fixed[i][0]);
        assert_string_equal(bits_for(cpu, fixed[i][1] - 1), ZEN2_BITS ZENBLEED);
        assert_string_equal(bits_for(cpu, fixed[i][1]), ZEN2_BITS);
    }
    assert_string_equal(bits_for(make_cpu("AuthenticAMD", 0x17, 0x90), UINT32_MAX),
                        ZEN2_BITS ZENBLEED);
}

static struct cpu_facts coffee_lake(uint32_t stepping, uint32_t microcode)
{
    struct cpu_facts cpu = intel(0x9e);

    cpu.leaf1_eax |= stepping;
    cpu.microcode = microcode;
    return cpu;
}

TEST(barred_microcode_counts_as_having_no_controls)
{
    struct decision barred = decide(coffee_lake(10, 0x80), "vmscape=ibpb");
    struct cpu_facts virtual_cpu = coffee_lake(10, 1);

    assert_string_equal(barred.status, VULNERABLE);
    assert_contains(barred.reason, "microcode of early 2018");
    assert_string_equal(barred.ring0, "no indirect branches");
    assert_string_equal(decide(coffee_lake(10, 0x81), "").status, BY_IBPB);
    assert_string_equal(decide(coffee_lake(12, 0x80), "").status, BY_IBPB);
    assert_string_equal(decide(coffee_lake(10, 0), "").status, BY_IBPB);
    virtual_cpu.leaf1_ecx = BIT(31);
    assert_string_equal(decide(virtual_cpu, "vmscape=force").status, BY_IBPB);
}

TEST(no_option_makes_ring_0_try_them)
{
    struct cpu_facts cpu = coffee_lake(10, 0x80);
    struct decision decision;
    struct boot_words words;

    assert_true(policy_decide_here(&decision, &cpu, "profile=skylake flush=ibpb"));
    assert_int_equal(decision.defences.ibpb_command, 0);
    assert_int_equal(decision.defences.spec_ctrl, 0);
    assert_false(decision.defences.legacy_ibrs);
    assert_int_equal(describe_cpu(&cpu).spec_ctrl_bits, 0);
    assert_string_equal(describe_cpu(&cpu).name, "GenuineIntel, signature 0x906ea, microcode 0x80");
    describe_decision(&words, &decision, &cpu);
    assert_contains(words.notes, "update the firmware\n");
}
