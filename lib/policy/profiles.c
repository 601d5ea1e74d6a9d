/*
 * Each row is a CPU on bare metal, with current microcode and with SMT and eIBRS on. Its facts are
 * typical of its class, not a dump from a machine, and hold only the bits that the policy reads.
 * docs/model.md cites the sources in full.
 */
#include "lib/policy/profiles.h"

#include "abi/smccc.h"
#include "lib/policy/cpu.h"

#define B(n) (1U << (n))
#define T(n) (1U << (n))

/* Where no width is published, only equal addresses alias. */
#define WHOLE_ADDRESS 48

static const struct footprint_bit skylake_footprint[FOOTPRINT_BITS] = {
    {B(3), T(0)}, {B(4), T(1)}, {B(7), T(2)}, {B(8), T(3)}, {B(11), T(4)}, {B(12), T(5)},
    {B(5), 0},    {B(6), 0},    {B(9), 0},    {B(10), 0},   {B(13), 0},    {B(14), 0},
    {B(15), 0},   {B(16), 0},   {B(17), 0},   {B(18), 0},
};

static const struct footprint_bit ice_lake_footprint[FOOTPRINT_BITS] = {
    {B(3), T(0)}, {B(4), T(1)}, {B(5), 0},    {B(6), 0},    {B(7), 0},    {B(8), 0},
    {B(9), 0},    {B(10), 0},   {B(0), T(2)}, {B(1), T(3)}, {B(2), T(4)}, {B(11), T(5)},
    {B(12), 0},   {B(13), 0},   {B(14), 0},   {B(15), 0},
};

/* The address bits that Neoverse N1 mixes in. How it folds them is left out. */
static const struct footprint_bit cortex_footprint[FOOTPRINT_BITS] = {
    {B(2), 0}, {B(3), 0}, {B(4), 0}, {B(5), 0}, {B(6), 0}, {B(7), 0}, {B(8), 0},
    {0, T(2)}, {0, T(3)}, {0, T(4)}, {0, T(5)}, {0, T(6)}, {0, T(7)},
};

#define BHI       "Branch History Injection"
#define BPI       "Branch Privilege Injection"
#define BUNNYHOP  "BunnyHop"
#define JIEGEC    "github.com/jiegec/cpu, after Half&Half"
#define CROSSINGS "inferred from VMSCAPE's results and Linux's notes"
#define VMSCAPE   "VMSCAPE's results"
#define UARF      "github.com/jcjgraf/uARF"
#define ON_ZEN4   "measured on family 0x19 model 0x11"
#define ON_ZEN5   "measured on family 0x1a model 0x02"
#define ARM_LOOP  "Arm prescribes such a loop"

/*
 * Zen's depths were measured by the length of a clear. The instrument then took so many branches of
 * its own between the attacker's last and the victim's.
 */
#define BESIDE_CLEAR  6
#define WITHOUT_CLEAR 3

#define NONE     BIT(DEFENCE_NONE)
#define SHORT    BIT(DEFENCE_BHB_SHORT)
#define LONG     BIT(DEFENCE_BHB_LONG)
#define IBPB     BIT(DEFENCE_IBPB)
#define ANY      (NONE | SHORT | LONG | IBPB)
#define LOOP     BIT(DEFENCE_LOOP)
#define FIRMWARE BIT(DEFENCE_FIRMWARE)

const struct cpu_profile cpu_profiles[] = {
    {
        .name = "skylake",
        .facts.vendor = VENDOR_INTEL,
        .facts.leaf1_eax = 0x000506e3, /* family 6, model 0x5e: desktop Skylake */
        .facts.leaf7_edx = INTEL_CONTROLS,
        .facts.arch_capabilities = ARCH_CAP_RSBA,
        .facts.smt_active = true,
        .predictor.depth = 29,
        .predictor.address_bits = 30,
        .predictor.footprint = skylake_footprint,
        .predictor.siblings_share = true,
        .predictor.sources = {BHI, BUNNYHOP, JIEGEC, CROSSINGS, VMSCAPE, ASSUMED},
        .published[LAB_TRAINING_TARGET] = {.steered = NONE, .blocked = IBPB},
        .published[LAB_TRAINING_TARGET_RING0] = {.steered = NONE, .blocked = IBPB},
        .published[LAB_TRAINING_SIBLING] = {.steered = NONE | IBPB, .blocked_with_stibp = ANY},
    },
    {
        .name = "icelake",
        .facts.vendor = VENDOR_INTEL,
        .facts.leaf1_eax = 0x000606a6, /* family 6, model 0x6a: Ice Lake Xeon */
        .facts.leaf7_edx = INTEL_CONTROLS,
        .facts.arch_capabilities = CASCADE_LAKE_CAPABILITIES,
        .facts.smt_active = true,
        .predictor.depth = 66,
        .predictor.address_bits = WHOLE_ADDRESS,
        .predictor.footprint = ice_lake_footprint,
        .predictor.tags_privilege = true,
        .predictor.tags_guest = true,
        .predictor.sources = {BHI, ASSUMED, JIEGEC, CROSSINGS, "what its eIBRS promises", ASSUMED},
        .published[LAB_TRAINING_TARGET] = {.blocked = NONE | SHORT},
        .published[LAB_TRAINING_HISTORY] = {.blocked = SHORT},
        .published[LAB_TRAINING_TARGET_RING0] = {.blocked = NONE | SHORT},
        .published[LAB_TRAINING_SIBLING] = {.blocked = NONE, .blocked_with_stibp = ANY},
    },
    {
        .name = "alderlake",
        .facts.vendor = VENDOR_INTEL,
        .facts.leaf1_eax = 0x00090672, /* family 6, model 0x97: desktop Alder Lake */
        .facts.leaf7_edx = INTEL_CONTROLS,
        .facts.leaf7_2_edx = LEAF7_2_EDX_BHI_CTRL,
        .facts.arch_capabilities = TIGER_LAKE_CAPABILITIES,
        .facts.smt_active = true,
        .predictor.depth = 194,
        .predictor.address_bits = 24,
        .predictor.footprint = ice_lake_footprint,
        .predictor.tags_privilege = true,
        .predictor.tags_guest = true,
        .predictor.sources = {BPI, BPI, JIEGEC, CROSSINGS, "Indirector", ASSUMED},
        .published[LAB_TRAINING_TARGET] = {.blocked = NONE | LONG | IBPB},
        .published[LAB_TRAINING_HISTORY] = {.steered = NONE | SHORT, .blocked = LONG | IBPB},
        .published[LAB_TRAINING_TARGET_RING0] = {.blocked = NONE | LONG | IBPB},
        .published[LAB_TRAINING_SIBLING] = {.blocked = NONE, .blocked_with_stibp = ANY},
    },
    {
        .name = "zen4",
        .facts.vendor = VENDOR_AMD,
        .facts.leaf1_eax = 0x00a10f11, /* family 0x19, model 0x11: EPYC Genoa */
        .facts.leaf80000008_ebx = ZEN_CONTROLS,
        .facts.leaf80000021_eax = ZEN4_FEATURES,
        .facts.smt_active = true,
        .predictor.least_depth = WITHOUT_CLEAR + 1, /* steered with no clear */
        .predictor.depth = 62 + BESIDE_CLEAR,       /* and blocked by the short one */
        .predictor.address_bits = WHOLE_ADDRESS,
        .predictor.footprint = skylake_footprint,
        .predictor.sources = {ON_ZEN4 ": the short clear of 62 blocks", ASSUMED, ASSUMED, UARF,
                              VMSCAPE, ASSUMED},
        .published[LAB_TRAINING_TARGET] = {.steered = NONE, .blocked = IBPB},
        .published[LAB_TRAINING_HISTORY] = {.blocked = SHORT | LONG},
        .published[LAB_TRAINING_TARGET_RING0] = {.steered = NONE, .blocked = IBPB},
        .published[LAB_TRAINING_SIBLING] = {.blocked = NONE, .blocked_with_stibp = ANY},
    },
    {
        .name = "zen5",
        .facts.vendor = VENDOR_AMD,
        .facts.leaf1_eax = 0x00b00f21, /* family 0x1a, model 0x02: EPYC Turin */
        .facts.leaf80000008_ebx = ZEN_CONTROLS,
        .facts.leaf80000021_eax = ZEN5_SERVER_FEATURES,
        .facts.smt_active = true,
        .predictor.least_depth = 86 + BESIDE_CLEAR + 1,
        .predictor.depth = 98 + BESIDE_CLEAR,
        .predictor.address_bits = WHOLE_ADDRESS,
        .predictor.footprint = skylake_footprint,
        .predictor.tags_privilege = true,
        .predictor.records_loops = true,
        .predictor.sources = {ON_ZEN5 ": a clear of 86 is too short, and one of 98 blocks", ASSUMED,
                              ASSUMED, UARF, VMSCAPE, ON_ZEN5},
        .published[LAB_TRAINING_TARGET] = {.steered = NONE, .blocked = IBPB},
        .published[LAB_TRAINING_HISTORY] = {.steered = NONE | SHORT, .blocked = LONG},
        .published[LAB_TRAINING_TARGET_RING0] = {.blocked = NONE},
        .published[LAB_TRAINING_SIBLING] = {.blocked = NONE, .blocked_with_stibp = ANY},
    },
    {
        .name = "cortex-a72-r0",
        .facts.architecture = ARCHITECTURE_ARM64,
        .facts.arm64.midr = 0x410fd083, /* r0p3 */
        .facts.arm64.workaround_1 = SMCCC_PRESENT,
        .facts.arm64.workaround_3 = SMCCC_PRESENT,
        .published_loops = 8,
        .predictor.depth = 16, /* twice the loops, as was measured on Neoverse N1 */
        .predictor.address_bits = WHOLE_ADDRESS,
        .predictor.footprint = cortex_footprint,
        .predictor.filters_history = true,
        .predictor.mmu_off_invalidates = true,
        .predictor.records_loops = true,
        .predictor.sources = {ASSUMED, ASSUMED, ASSUMED, ASSUMED, "it has no SMT", ARM_LOOP},
        .published[LAB_TRAINING_HISTORY] = {.steered = NONE, .blocked = LOOP | FIRMWARE},
        .published[LAB_TRAINING_BSE] = {.steered = NONE | LOOP, .blocked = FIRMWARE},
    },
    {
        .name = "cortex-a76",
        .facts.architecture = ARCHITECTURE_ARM64,
        .facts.arm64.midr = 0x414fd0b1, /* r4p1 */
        .facts.arm64.csv2 = 1,
        .facts.arm64.workaround_1 = SMCCC_NOT_NEEDED,
        .facts.arm64.workaround_3 = SMCCC_UNSUPPORTED,
        .published_loops = 24,
        .predictor.depth = 48,
        .predictor.address_bits = WHOLE_ADDRESS,
        .predictor.footprint = cortex_footprint,
        .predictor.tags_privilege = true,
        .predictor.tags_guest = true,
        .predictor.records_loops = true,
        .predictor.sources = {ASSUMED, ASSUMED, ASSUMED, "what its CSV2 promises", "it has no SMT",
                              ARM_LOOP},
        .published[LAB_TRAINING_HISTORY] = {.steered = NONE, .blocked = LOOP},
    },
};

const size_t cpu_profile_count = COUNT_OF(cpu_profiles);

const struct cpu_profile *profile_named(struct text name)
{
    size_t row = text_find(name, PROFILE_NAMES, text_is_any_case);
    return row < cpu_profile_count ? &cpu_profiles[row] : NULL;
}

/* A hypervisor may hide BHI_CTRL, but has no reason to hide SERIALIZE, which came with it. */
const struct cpu_profile *profile_nearest(const struct cpu_facts *facts)
{
    const char *name = "skylake";

    if (cpu_is_amd_or_hygon(facts))
        name = cpu_family(facts) >= AMD_FAMILY_ZEN_5 ? "zen5" : "zen4";
    else if (cpu_has_bhi_ctrl(facts) || (facts->leaf7_edx & LEAF7_EDX_SERIALIZE))
        name = "alderlake";
    else if (cpu_is_ice_lake_class(facts))
        name = "icelake";
    return profile_named(text_of(name));
}
