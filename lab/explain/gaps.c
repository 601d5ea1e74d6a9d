/* Whether a missing fact matters is not kept in a table: the policy is asked with each value. */
#include "abi/smccc.h"
#include "lab/explain/explanation.h"
#include "lib/policy/arm64.h"
#include "lib/policy/cpu.h"

#include <stdio.h>

#define OLDEST_MICROCODE 1
#define HAS_ECBHB        1
#define HAS_CLRBHB       2

#define ZEN5_BITS (ZEN5_SERVER_FEATURES & ~SRSO_BARRIERS)

/* The bits in `mask` of the gap's register are unknown. The values are those that CPUs have. */
static const struct gap_kind {
    const char *cause;
    uint64_t mask;
    struct value {
        const char *condition;
        uint64_t bits;
    } values[GAP_MOST_VALUES];
} kinds[GAP_COUNT] = {
    [GAP_LEAF_7] = {"The dump lacks leaf 7",
                    LEAF7_EDX_IBRS_IBPB,
                    {{"with IBPB and IBRS", LEAF7_EDX_IBRS_IBPB}, {"without IBPB and IBRS", 0}}},
    [GAP_LEAF_7_2] = {"The dump lacks subleaf 2 of leaf 7",
                      LEAF7_2_EDX_BHI_CTRL,
                      {{"with BHI_CTRL", LEAF7_2_EDX_BHI_CTRL}, {"without BHI_CTRL", 0}}},
    [GAP_LEAF_80000008] = {"The dump lacks leaf 0x80000008",
                           LEAF80000008_EBX_IBPB,
                           {{"with IBPB", LEAF80000008_EBX_IBPB}, {"without IBPB", 0}}},
    [GAP_LEAF_80000021] = {"The dump lacks leaf 0x80000021",
                           ZEN5_BITS,
                           {{"without AutoIBRS", 0},
                            {"with AutoIBRS, as on Zen 4", ZEN4_FEATURES &ZEN5_BITS},
                            {"with the SRSO bits of Ryzen Zen 5", ZEN5_CLIENT_FEATURES &ZEN5_BITS},
                            {"with the SRSO bits of EPYC Zen 5", ZEN5_BITS}}},
    [GAP_ARCH_CAPABILITIES] = {"MSR 0x10A, ARCH_CAPABILITIES, is not given",
                               ARCH_CAP_IBRS_ALL | ARCH_CAP_PBRSB_NO,
                               {{"without eIBRS", 0},
                                {"with eIBRS but not PBRSB_NO", ARCH_CAP_IBRS_ALL},
                                {"with eIBRS and PBRSB_NO",
                                 ARCH_CAP_IBRS_ALL | ARCH_CAP_PBRSB_NO}}},
    [GAP_MICROCODE] = {"The dump lacks the microcode's revision, MSR 0x8B",
                       OLDEST_MICROCODE,
                       {{"with microcode that Linux accepts", 0},
                        {"with the microcode of early 2018 that Linux bars", OLDEST_MICROCODE}}},
    [GAP_HIDDEN_SBPB] = {"CPUID need not list the microcode for SRSO",
                         SRSO_BARRIERS,
                         {{"with that microcode", SRSO_BARRIERS}, {"without that microcode", 0}}},
    [GAP_CSV2] = {"The field CSV2 is not given, or reads 0 as it does for any program",
                  CSV2_WITH_BHB,
                  {{"without CSV2", 0}, {"with CSV2 = 1", 1}, {"with CSV2 = 3", CSV2_WITH_BHB}}},
    [GAP_BHB_FEATURES] = {"ECBHB and CLRBHB are not given, or read 0 as they do for any program",
                          HAS_ECBHB | HAS_CLRBHB,
                          {{"with neither", 0},
                           {"with ECBHB", HAS_ECBHB},
                           {"with CLRBHB", HAS_CLRBHB}}},
    [GAP_FIRMWARE] = {"The firmware is not known",
                      1,
                      {{"with WORKAROUND_1 and WORKAROUND_3", 1},
                       {"without either workaround", 0}}},
};

/* Sets those bits of the register that the gap is in, and returns whether that changes it. */
static bool set_bits(struct cpu_facts *facts, enum gap gap, uint64_t bits)
{
    uint32_t *const registers[GAP_COUNT] = {
        [GAP_LEAF_7] = &facts->leaf7_edx,
        [GAP_LEAF_7_2] = &facts->leaf7_2_edx,
        [GAP_LEAF_80000008] = &facts->leaf80000008_ebx,
        [GAP_LEAF_80000021] = &facts->leaf80000021_eax,
        [GAP_MICROCODE] = &facts->microcode,
        [GAP_HIDDEN_SBPB] = &facts->leaf80000021_eax,
    };
    uint64_t mask = kinds[gap].mask, before = 0;

    if (gap == GAP_ARCH_CAPABILITIES) {
        before = facts->arch_capabilities;
        facts->arch_capabilities = (before & ~mask) | bits;
    } else if (gap == GAP_CSV2) {
        before = facts->arm64.csv2;
        facts->arm64.csv2 = (uint8_t)bits;
    } else if (gap == GAP_BHB_FEATURES) {
        facts->arm64.ecbhb = bits == HAS_ECBHB;
        facts->arm64.clrbhb = bits == HAS_CLRBHB;
    } else if (gap == GAP_FIRMWARE) {
        before = facts->arm64.workaround_1 == SMCCC_PRESENT;
        facts->arm64.workaround_1 = bits != 0 ? SMCCC_PRESENT : SMCCC_UNSUPPORTED;
        facts->arm64.workaround_3 = facts->arm64.workaround_1;
    } else {
        before = *registers[gap];
        *registers[gap] = (uint32_t)((before & ~mask) | bits);
    }
    return (before & mask) != bits;
}

/* Linux would not list a core that has CSV2 = 3. */
static bool is_possible(const struct arm64_facts *core)
{
    return core->csv2 != CSV2_WITH_BHB || arm64_core_of(core->midr).name == NULL;
}

static bool same_answer(const struct decision *one, const struct decision *other)
{
    return strcmp(one->status, other->status) == 0 && one->ring0 == other->ring0 &&
           one->defences.flush == other->defences.flush &&
           one->defences.rsb_step == other->defences.rsb_step;
}

static bool is_new(const struct explanation *explanation, const struct alternative *alternative)
{
    for (size_t i = 0; i < explanation->alternative_count; i++) {
        const struct alternative *known = &explanation->alternatives[i];
        if (known->gap == alternative->gap && same_answer(&known->decision, &alternative->decision))
            return false;
    }
    return !same_answer(&explanation->decision, &alternative->decision);
}

static void weigh(struct explanation *explanation, enum gap gap, const char *options)
{
    const struct value *values = kinds[gap].values;
    const char *taken = "";
    size_t before = explanation->alternative_count;

    for (size_t i = 0; i < GAP_MOST_VALUES && values[i].condition != NULL; i++) {
        struct alternative alternative = {.gap = gap, .condition = values[i].condition};
        struct cpu_facts facts = explanation->subject.facts;

        if (!set_bits(&facts, gap, values[i].bits))
            taken = values[i].condition;
        else if (is_possible(&facts.arm64) &&
                 policy_decide(&alternative.decision, &facts, options) &&
                 is_new(explanation, &alternative))
            explanation->alternatives[explanation->alternative_count++] = alternative;
    }
    if (explanation->alternative_count > before)
        snprintf(explanation->assumed[gap], SUBJECT_TEXT_SIZE, "%s. The answer is for a CPU %s.",
                 kinds[gap].cause, taken);
}

void explanation_weigh_gaps(struct explanation *explanation, const char *options)
{
    for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
        if (explanation->subject.gaps & BIT(gap))
            weigh(explanation, gap, options);
    }
}
