/* Which CPUs have which flaw. No CPUID bit announces VMSCAPE, so Linux goes by model number. */
#include "lib/policy/cpu.h"

#define VENDOR_CENTAUR "CentaurHauls"
#define VENDOR_NSC     "Geode by NSC"
#define VENDOR_VORTEX  "Vortex86 SoC"

#define FAMILY_486 4

/* They do not speculate, or, in family 7, not in a way that Spectre v2 can use. */
static const struct {
    char vendor[VENDOR_LENGTH + 1];
    uint8_t family;
} spectre_v2_exempt_families[] = {
    {VENDOR_INTEL, 5},  {VENDOR_CENTAUR, 5}, {VENDOR_NSC, 5},     {VENDOR_VORTEX, 5},
    {VENDOR_VORTEX, 6}, {VENDOR_CENTAUR, 7}, {VENDOR_ZHAOXIN, 7},
};

static const uint8_t in_order_models[] = {
    0x1c, 0x26,       /* Bonnell */
    0x27, 0x35, 0x36, /* Saltwell */
};

static const uint8_t vmscape_models[] = {
    0x2a, 0x2d,             /* Sandy Bridge */
    0x3a, 0x3e,             /* Ivy Bridge */
    0x3c, 0x3f, 0x45, 0x46, /* Haswell */
    0x3d, 0x47, 0x4f, 0x56, /* Broadwell */
    0x4e, 0x5e, 0x55,       /* Skylake, Cascade Lake */
    0x8e, 0x9e,             /* Kaby Lake, Coffee Lake */
    0x66,                   /* Cannon Lake */
    0xa5, 0xa6,             /* Comet Lake */
    0x97, 0x9a, 0xbe,       /* Alder Lake, Gracemont */
    0xb7, 0xba, 0xbf,       /* Raptor Lake */
    0xaa,                   /* Meteor Lake */
    0xb5, 0xc5, 0xc6,       /* Arrow Lake */
    0xbd,                   /* Lunar Lake */
    0x8f, 0xcf, 0xad,       /* Sapphire, Emerald and Granite Rapids */
    0xaf,                   /* Crestmont-X */
};

static const uint8_t ice_lake_class_models[] = {
    0x6a, 0x6c, 0x7d, 0x7e, /* Ice Lake */
    0x8c, 0x8d,             /* Tiger Lake */
    0xa7,                   /* Rocket Lake */
};

static const uint8_t retbleed_models[] = {
    0x4e, 0x5e, 0x55, /* Skylake, Cascade Lake */
    0x8e, 0x9e,       /* Kaby Lake, Coffee Lake */
    0x66,             /* Cannon Lake */
    0xa5, 0xa6,       /* Comet Lake */
    0x7e, 0x8a, 0xa7, /* mobile Ice Lake, Lakefield, Rocket Lake */
};

static const uint8_t pbrsb_exempt_models[] = {
    0x7a,             /* Goldmont Plus */
    0x86, 0x96, 0x9c, /* Tremont */
};

/* Of the models that have SMT. */
static const uint8_t leak_exempt_models[] = {
    0x57, 0x85, /* Xeon Phi */
};

/* Besides those that have Retbleed. */
static const uint8_t further_mmio_models[] = {
    0x3f, 0x4f, 0x56, /* the Xeons of Haswell and Broadwell */
    0x6a, 0x6c,       /* and of Ice Lake */
};

static bool is_intel_model(const struct cpu_facts *facts, const uint8_t *models, size_t count)
{
    if (!cpu_vendor_is(facts, VENDOR_INTEL) || cpu_family(facts) != INTEL_FAMILY)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (models[i] == cpu_model(facts))
            return true;
    }
    return false;
}

static bool is_amd_family(const struct cpu_facts *facts, uint32_t family)
{
    return cpu_vendor_is(facts, VENDOR_AMD) && cpu_family(facts) == family;
}

/* Hygon's Dhyana is a Zen 1 made under licence. */
bool cpu_is_zen_1_or_2(const struct cpu_facts *facts)
{
    return is_amd_family(facts, AMD_FAMILY_ZEN_1_2) ||
           (cpu_vendor_is(facts, VENDOR_HYGON) && cpu_family(facts) == HYGON_FAMILY_DHYANA);
}

static bool is_zen(const struct cpu_facts *facts)
{
    return cpu_is_zen_1_or_2(facts) || is_amd_family(facts, AMD_FAMILY_ZEN_3_4) ||
           is_amd_family(facts, AMD_FAMILY_ZEN_5);
}

bool cpu_listed_for_vmscape(const struct cpu_facts *facts)
{
    return is_zen(facts) || is_intel_model(facts, vmscape_models, COUNT_OF(vmscape_models));
}

bool cpu_is_ice_lake_class(const struct cpu_facts *facts)
{
    return is_intel_model(facts, ice_lake_class_models, COUNT_OF(ice_lake_class_models));
}

bool cpu_affected_by_spectre_v2(const struct cpu_facts *facts)
{
    for (size_t i = 0; i < COUNT_OF(spectre_v2_exempt_families); i++) {
        if (cpu_vendor_is(facts, spectre_v2_exempt_families[i].vendor) &&
            cpu_family(facts) == spectre_v2_exempt_families[i].family)
            return false;
    }
    return cpu_family(facts) != FAMILY_486 &&
           !is_intel_model(facts, in_order_models, COUNT_OF(in_order_models));
}

/* Retbleed: a return is predicted as if it were another kind of branch. */
bool cpu_affected_by_retbleed(const struct cpu_facts *facts)
{
    if (facts->leaf80000008_ebx & LEAF80000008_EBX_BTC_NO)
        return false;
    return is_amd_family(facts, AMD_FAMILY_BULLDOZER) || is_amd_family(facts, AMD_FAMILY_JAGUAR) ||
           cpu_is_zen_1_or_2(facts) || (facts->arch_capabilities & ARCH_CAP_RSBA) ||
           is_intel_model(facts, retbleed_models, COUNT_OF(retbleed_models));
}

/* Speculative return stack overflow: calls that never ran plant return predictions. */
bool cpu_affected_by_srso(const struct cpu_facts *facts)
{
    return is_zen(facts) && !(facts->leaf80000021_eax & LEAF80000021_EAX_SRSO_NO);
}

/* Post-barrier RSB: despite eIBRS, the first return after a VM exit may use the guest's entry. */
bool cpu_affected_by_pbrsb(const struct cpu_facts *facts)
{
    bool exempt = cpu_is_amd_or_hygon(facts) ||
                  is_intel_model(facts, pbrsb_exempt_models, COUNT_OF(pbrsb_exempt_models));
    return cpu_has_eibrs(facts) && !(facts->arch_capabilities & ARCH_CAP_PBRSB_NO) && !exempt;
}

/* TAA is left out: each CPU that has it has one of these too. */
uint32_t cpu_sibling_leaks(const struct cpu_facts *facts)
{
    uint64_t capabilities = facts->arch_capabilities;
    bool listed_for_mmio =
        is_intel_model(facts, retbleed_models, COUNT_OF(retbleed_models)) ||
        is_intel_model(facts, further_mmio_models, COUNT_OF(further_mmio_models));
    bool mmio = listed_for_mmio && (capabilities & ARCH_CAP_MMIO_NO) != ARCH_CAP_MMIO_NO;

    if (!cpu_vendor_is(facts, VENDOR_INTEL) || !cpu_affected_by_spectre_v2(facts) ||
        is_intel_model(facts, leak_exempt_models, COUNT_OF(leak_exempt_models)))
        return 0;
    return (capabilities & ARCH_CAP_RDCL_NO ? 0U : LEAK_L1TF) |
           (capabilities & ARCH_CAP_MDS_NO ? 0U : LEAK_MDS) | (mmio ? LEAK_MMIO : 0U);
}
