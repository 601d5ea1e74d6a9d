/*
 * The features agree with the public dumps of InstLatx64 and libcpuid where those show a model.
 * Otherwise they are those of its nearest relative.
 */
#include "lab/explain/models.h"

#include "lib/policy/cpu.h"

#include <string.h>

#define FAMILY_EXTENDED       0x0f
#define AMD_FAMILY_K10        0x10
#define INTEL_FAMILY_NOVA     0x12
#define INTEL_FAMILY_DIAMOND  0x13
#define MODEL_METEOR_LAKE     0xaa
#define AMD_MODELS_IN_A_RANGE 8

#define ZEN_2_CONTROLS                                                                             \
    (LEAF80000008_EBX_IBPB | LEAF80000008_EBX_IBRS | LEAF80000008_EBX_STIBP | LEAF80000008_EBX_SSBD)

static const struct cpu_facts no_controls = {.leaf7_edx = 0};
static const struct cpu_facts ibrs = {.leaf7_edx = INTEL_CONTROLS & ~LEAF7_EDX_ARCH_CAPABILITIES};
static const struct cpu_facts eibrs = {.leaf7_edx = INTEL_CONTROLS,
                                       .arch_capabilities = CASCADE_LAKE_CAPABILITIES};
static const struct cpu_facts bhi_ctrl = {.leaf7_edx = INTEL_CONTROLS,
                                          .leaf7_2_edx = LEAF7_2_EDX_BHI_CTRL,
                                          .arch_capabilities = TIGER_LAKE_CAPABILITIES};
static const struct cpu_facts no_pbrsb = {.leaf7_edx = INTEL_CONTROLS,
                                          .leaf7_2_edx = LEAF7_2_EDX_BHI_CTRL,
                                          .arch_capabilities =
                                              TIGER_LAKE_CAPABILITIES | ARCH_CAP_PBRSB_NO};

static const struct cpu_facts amd_ibpb = {.leaf80000008_ebx = LEAF80000008_EBX_IBPB};
static const struct cpu_facts zen2 = {.leaf80000008_ebx = ZEN_2_CONTROLS};
static const struct cpu_facts zen3 = {.leaf80000008_ebx =
                                          ZEN_2_CONTROLS | LEAF80000008_EBX_STIBP_ALWAYS_ON,
                                      .leaf80000021_eax = SRSO_BARRIERS};
static const struct cpu_facts zen4 = {.leaf80000008_ebx = ZEN_CONTROLS,
                                      .leaf80000021_eax = ZEN4_FEATURES};
static const struct cpu_facts zen5_server = {.leaf80000008_ebx = ZEN_CONTROLS,
                                             .leaf80000021_eax = ZEN5_SERVER_FEATURES};
static const struct cpu_facts zen5_client = {.leaf80000008_ebx = ZEN_CONTROLS,
                                             .leaf80000021_eax = ZEN5_CLIENT_FEATURES};
static const struct cpu_facts zen6 = {.leaf80000008_ebx = ZEN_CONTROLS,
                                      .leaf80000021_eax = ZEN5_CLIENT_FEATURES,
                                      .leaf80000021_ecx = LEAF80000021_ECX_CONTEXTS_ISOLATED};

/* The steppings of an Intel model rise from row to row, and so do the models of an AMD family. */
const struct cpu_model cpu_models[] = {
    {"Merom,Conroe,Core 2", 6, 0x0f, 0, &no_controls},
    {"Penryn,Wolfdale", 6, 0x17, 0, &no_controls},
    {"Nehalem,Nehalem-EP", 6, 0x1a, 0, &ibrs},
    {"Lynnfield", 6, 0x1e, 0, &ibrs},
    {"Nehalem-EX", 6, 0x2e, 0, &ibrs},
    {"Westmere", 6, 0x25, 0, &ibrs},
    {"Westmere-EP", 6, 0x2c, 0, &ibrs},
    {"Westmere-EX", 6, 0x2f, 0, &ibrs},
    {"Sandy Bridge", 6, 0x2a, 0, &ibrs},
    {"Sandy Bridge-EP,Sandy Bridge-E,Sandy Bridge-X", 6, 0x2d, 0, &ibrs},
    {"Ivy Bridge", 6, 0x3a, 0, &ibrs},
    {"Ivy Bridge-EP,Ivy Bridge-E,Ivy Bridge-X", 6, 0x3e, 0, &ibrs},
    {"Haswell", 6, 0x3c, 0, &ibrs},
    {"Haswell-EP,Haswell-E,Haswell-X", 6, 0x3f, 0, &ibrs},
    {"Haswell-ULT,Haswell-L", 6, 0x45, 0, &ibrs},
    {"Crystal Well,Haswell-G", 6, 0x46, 0, &ibrs},
    {"Broadwell", 6, 0x3d, 0, &ibrs},
    {"Broadwell-H,Broadwell-G", 6, 0x47, 0, &ibrs},
    {"Broadwell-EP,Broadwell-E,Broadwell-X", 6, 0x4f, 0, &ibrs},
    {"Broadwell-DE,Broadwell-D", 6, 0x56, 0, &ibrs},
    {"Skylake", 6, 0x5e, 0, &ibrs},
    {"Skylake-U,Skylake-L", 6, 0x4e, 0, &ibrs},
    {"Skylake-SP,Skylake-X,Skylake Server", 6, 0x55, 0, &ibrs},
    {"Cascade Lake,Cascade Lake-SP,Cascade Lake-X", 6, 0x55, 6, &eibrs},
    {"Cooper Lake", 6, 0x55, 10, &eibrs},
    {"Kaby Lake-U,Kaby Lake-L,Amber Lake", 6, 0x8e, 9, &ibrs},
    {"Whiskey Lake", 6, 0x8e, 11, &ibrs},
    {"Comet Lake-U", 6, 0x8e, 12, &eibrs},
    {"Kaby Lake", 6, 0x9e, 9, &ibrs},
    {"Coffee Lake", 6, 0x9e, 10, &ibrs},
    {"Coffee Lake Refresh", 6, 0x9e, 13, &eibrs},
    {"Cannon Lake", 6, 0x66, 0, &ibrs},
    {"Comet Lake", 6, 0xa5, 0, &eibrs},
    {"Comet Lake-L", 6, 0xa6, 0, &eibrs},
    {"Ice Lake-SP,Ice Lake,Ice Lake-X,Ice Lake Server", 6, 0x6a, 0, &eibrs},
    {"Ice Lake-D", 6, 0x6c, 0, &eibrs},
    {"Ice Lake-U,Ice Lake-L", 6, 0x7e, 0, &eibrs},
    {"Lakefield", 6, 0x8a, 0, &eibrs},
    {"Tiger Lake,Tiger Lake-L", 6, 0x8c, 0, &eibrs},
    {"Tiger Lake-H", 6, 0x8d, 0, &eibrs},
    {"Rocket Lake", 6, 0xa7, 0, &eibrs},
    {"Alder Lake,Alder Lake-S,Golden Cove", 6, 0x97, 0, &bhi_ctrl},
    {"Alder Lake-P,Alder Lake-L", 6, 0x9a, 0, &bhi_ctrl},
    {"Raptor Lake,Raptor Cove", 6, 0xb7, 0, &bhi_ctrl},
    {"Raptor Lake-P", 6, 0xba, 0, &bhi_ctrl},
    {"Raptor Lake-S", 6, 0xbf, 0, &bhi_ctrl},
    {"Bartlett Lake", 6, 0xd7, 0, &bhi_ctrl},
    {"Sapphire Rapids", 6, 0x8f, 0, &bhi_ctrl},
    {"Emerald Rapids", 6, 0xcf, 0, &bhi_ctrl},
    {"Granite Rapids", 6, 0xad, 0, &no_pbrsb},
    {"Granite Rapids-D", 6, 0xae, 0, &no_pbrsb},
    {"Meteor Lake,Meteor Lake-L", 6, 0xaa, 0, &no_pbrsb},
    {"Arrow Lake,Arrow Lake-S", 6, 0xc6, 0, &no_pbrsb},
    {"Arrow Lake-H", 6, 0xc5, 0, &no_pbrsb},
    {"Arrow Lake-U", 6, 0xb5, 0, &no_pbrsb},
    {"Lunar Lake", 6, 0xbd, 0, &no_pbrsb},
    {"Panther Lake", 6, 0xcc, 0, &no_pbrsb},
    {"Wildcat Lake", 6, 0xd5, 0, &no_pbrsb},
    {"Diamond Rapids", INTEL_FAMILY_DIAMOND, 0x01, 0, &no_pbrsb},

    {"Bonnell", 6, 0x1c, 0, &no_controls},
    {"Saltwell", 6, 0x36, 0, &no_controls},
    {"Silvermont,Bay Trail", 6, 0x37, 0, &ibrs},
    {"Airmont,Cherry Trail,Braswell", 6, 0x4c, 0, &ibrs},
    {"Goldmont,Apollo Lake", 6, 0x5c, 0, &ibrs},
    {"Denverton", 6, 0x5f, 0, &ibrs},
    {"Goldmont Plus,Gemini Lake", 6, 0x7a, 0, &eibrs},
    {"Snow Ridge", 6, 0x86, 0, &eibrs},
    {"Elkhart Lake,Tremont", 6, 0x96, 0, &eibrs},
    {"Jasper Lake", 6, 0x9c, 0, &eibrs},
    {"Alder Lake-N,Gracemont,Twin Lake", 6, 0xbe, 0, &no_pbrsb},
    {"Sierra Forest,Crestmont", 6, 0xaf, 0, &no_pbrsb},
    {"Grand Ridge", 6, 0xb6, 0, &no_pbrsb},
    {"Clearwater Forest", 6, 0xdd, 0, &no_pbrsb},
    {"Knights Landing", 6, 0x57, 0, &ibrs},

    {"K10", AMD_FAMILY_K10, 0x02, 0, &no_controls},
    {"Bobcat", 0x14, 0x01, 0, &no_controls},
    {"Bulldozer", 0x15, 0x01, 0, &amd_ibpb},
    {"Piledriver", 0x15, 0x10, 0, &amd_ibpb},
    {"Steamroller", 0x15, 0x30, 0, &amd_ibpb},
    {"Excavator", 0x15, 0x60, 0, &amd_ibpb},
    {"Jaguar", 0x16, 0x00, 0, &no_controls},
    {"Puma", 0x16, 0x30, 0, &no_controls},
    {"Naples,Summit Ridge,Zen,Zen 1", 0x17, 0x01, 0, &amd_ibpb},
    {"Pinnacle Ridge,Colfax,Zen+", 0x17, 0x08, 0, &amd_ibpb},
    {"Raven Ridge", 0x17, 0x11, 0, &amd_ibpb},
    {"Picasso", 0x17, 0x18, 0, &amd_ibpb},
    {"Dali", 0x17, 0x20, 0, &amd_ibpb},
    {"Rome,Castle Peak,Zen 2", 0x17, 0x31, 0, &zen2},
    {"FireFlight", 0x17, 0x50, 0, &amd_ibpb},
    {"Renoir", 0x17, 0x60, 0, &zen2},
    {"Lucienne", 0x17, 0x68, 0, &zen2},
    {"Matisse", 0x17, 0x71, 0, &zen2},
    {"Van Gogh", 0x17, 0x90, 0, &zen2},
    {"Mendocino", 0x17, 0xa0, 0, &zen2},
    {"Dhyana,Hygon", 0x18, 0x00, 0, &amd_ibpb},
    {"Milan,Milan-X,Zen 3", 0x19, 0x01, 0, &zen3},
    {"Chagall", 0x19, 0x08, 0, &zen3},
    {"Genoa,Genoa-X,Zen 4", 0x19, 0x11, 0, &zen4},
    {"Storm Peak", 0x19, 0x18, 0, &zen4},
    {"Vermeer", 0x19, 0x21, 0, &zen3},
    {"Rembrandt,Zen 3+", 0x19, 0x44, 0, &zen3},
    {"Cezanne,Barcelo", 0x19, 0x50, 0, &zen3},
    {"Raphael,Dragon Range", 0x19, 0x61, 0, &zen4},
    {"Phoenix,Hawk Point", 0x19, 0x74, 0, &zen4},
    {"Phoenix 2", 0x19, 0x78, 0, &zen4},
    {"Bergamo,Siena,Zen 4c", 0x19, 0xa0, 0, &zen4},
    {"Turin,Zen 5,Zen 5 server", 0x1a, 0x02, 0, &zen5_server},
    {"Shimada Peak", 0x1a, 0x08, 0, &zen5_server},
    {"Turin Dense,Zen 5c", 0x1a, 0x11, 0, &zen5_server},
    {"Strix Point,Gorgon Point", 0x1a, 0x24, 0, &zen5_client},
    {"Granite Ridge,Fire Range,Zen 5 client,Ryzen Zen 5", 0x1a, 0x44, 0, &zen5_client},
    {"Venice,Zen 6", 0x1a, 0x50, 0, &zen6},
    {"Krackan Point", 0x1a, 0x60, 0, &zen5_client},
    {"Strix Halo", 0x1a, 0x70, 0, &zen5_client},
    {"Medusa", 0x1a, 0x80, 0, &zen6},
};

const size_t cpu_model_count = COUNT_OF(cpu_models);

#define ZHAOXIN_FAMILY 7

static const char *vendor_of(uint32_t family)
{
    if (family == ZHAOXIN_FAMILY)
        return VENDOR_ZHAOXIN;
    if (family < AMD_FAMILY_K10 || family == INTEL_FAMILY_NOVA || family == INTEL_FAMILY_DIAMOND)
        return VENDOR_INTEL;
    return family == HYGON_FAMILY_DHYANA ? VENDOR_HYGON : VENDOR_AMD;
}

struct cpu_facts model_identity(uint32_t family, uint32_t model, uint32_t stepping)
{
    uint32_t base_family = MIN(family, FAMILY_EXTENDED);
    struct cpu_facts cpu = {.leaf1_eax = (family - base_family) << 20 | (model >> 4) << 16 |
                                         base_family << 8 | (model & 0xf) << 4 | stepping};

    memcpy(cpu.vendor, vendor_of(family), VENDOR_LENGTH);
    return cpu;
}

/* Of the rows that fit, the last that is not newer than the CPU; or else the first. */
static const struct cpu_model *nearest_row(const struct cpu_facts *cpu)
{
    bool intel = cpu_vendor_is(cpu, VENDOR_INTEL);
    const struct cpu_model *found = NULL;

    if (!cpu_vendor_is(cpu, vendor_of(cpu_family(cpu))))
        return NULL;
    for (const struct cpu_model *row = cpu_models; row < cpu_models + cpu_model_count; row++) {
        bool fits = row->family == cpu_family(cpu) && (!intel || row->model == cpu_model(cpu));
        bool newer = round_down(row->model, AMD_MODELS_IN_A_RANGE) > cpu_model(cpu) ||
                     row->stepping > cpu_stepping(cpu);

        if (fits && (found == NULL || !newer))
            found = row;
    }
    return found;
}

const struct cpu_model *model_of(const struct cpu_facts *cpu)
{
    const struct cpu_model *row = nearest_row(cpu);
    bool same_range =
        row != NULL && row->model / AMD_MODELS_IN_A_RANGE == cpu_model(cpu) / AMD_MODELS_IN_A_RANGE;

    return same_range ? row : NULL;
}

bool model_varies_by_stepping(const struct cpu_model *row)
{
    for (const struct cpu_model *at = cpu_models; at < cpu_models + cpu_model_count; at++) {
        if (at->family == row->family && at->model == row->model && at->features != row->features)
            return true;
    }
    return false;
}

static const struct cpu_facts *features_by_age(const struct cpu_facts *cpu)
{
    uint32_t family = cpu_family(cpu);

    if (!cpu_vendor_is(cpu, VENDOR_INTEL))
        return family > AMD_FAMILY_ZEN_5 ? &zen6 : &no_controls;
    if (family > FAMILY_EXTENDED || (family == INTEL_FAMILY && cpu_model(cpu) >= MODEL_METEOR_LAKE))
        return &no_pbrsb;
    return cpu_is_ice_lake_class(cpu) ? &eibrs : &no_controls;
}

struct cpu_facts model_typical(const struct cpu_facts *identity)
{
    const struct cpu_model *row = nearest_row(identity);
    struct cpu_facts cpu = row != NULL ? *row->features : *features_by_age(identity);

    memcpy(cpu.vendor, identity->vendor, sizeof(cpu.vendor));
    cpu.leaf1_eax = identity->leaf1_eax;
    cpu.smt_active = true;
    return cpu;
}
