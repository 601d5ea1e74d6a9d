/* Which CPUs have which flaw. No CPUID bit announces VMSCAPE, so Linux goes by model number. */
#include "lib/policy/cpu.h"
#include "lib/speculation.h"

#define INTEL_FAMILY         0x06
#define AMD_FAMILY_BULLDOZER 0x15
#define AMD_FAMILY_JAGUAR    0x16
#define AMD_FAMILY_ZEN_1_2   0x17
#define HYGON_FAMILY_DHYANA  0x18
#define AMD_FAMILY_ZEN_3_4   0x19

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
static bool is_zen_1_or_2(const struct cpu_facts *facts)
{
    return is_amd_family(facts, AMD_FAMILY_ZEN_1_2) ||
           (cpu_vendor_is(facts, VENDOR_HYGON) && cpu_family(facts) == HYGON_FAMILY_DHYANA);
}

static bool is_zen(const struct cpu_facts *facts)
{
    return is_zen_1_or_2(facts) || is_amd_family(facts, AMD_FAMILY_ZEN_3_4) ||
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

/* Retbleed: a return is predicted as if it were another kind of branch. */
bool cpu_affected_by_retbleed(const struct cpu_facts *facts)
{
    if (facts->leaf80000008_ebx & LEAF80000008_EBX_BTC_NO)
        return false;
    return is_amd_family(facts, AMD_FAMILY_BULLDOZER) || is_amd_family(facts, AMD_FAMILY_JAGUAR) ||
           is_zen_1_or_2(facts) || (facts->arch_capabilities & ARCH_CAP_RSBA) ||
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
    bool exempt = cpu_vendor_is(facts, VENDOR_AMD) || cpu_vendor_is(facts, VENDOR_HYGON) ||
                  is_intel_model(facts, pbrsb_exempt_models, COUNT_OF(pbrsb_exempt_models));
    return cpu_has_eibrs(facts) && !(facts->arch_capabilities & ARCH_CAP_PBRSB_NO) && !exempt;
}
