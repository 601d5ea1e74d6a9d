/*
 * Depths are those measured for indirect branches: Skylake's and Ice Lake's by the authors of
 * "Branch History Injection", Alder Lake's by those of "Branch Privilege Injection". Footprints
 * are as github.com/jiegec/cpu lists them, after "Half&Half". Tags are inferred from where VMSCAPE
 * found training to cross, and from Linux's notes, for CPUs with current microcode and eIBRS on.
 */
#include "lab/analysis/profiles.h"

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

struct predictor_profile predictor_profiles[CPU_PROFILE_COUNT] = {
    /* skylake */
    {
        .footprint = skylake_footprint,
        .depth = 29,
        .address_bits = WHOLE_ADDRESS,
    },
    /* icelake */
    {
        .footprint = ice_lake_footprint,
        .depth = 66,
        .address_bits = WHOLE_ADDRESS,
        .tags_privilege = true,
        .tags_guest = true,
    },
    /* alderlake */
    {
        .footprint = ice_lake_footprint,
        .depth = 194,
        .address_bits = 24,
        .tags_privilege = true,
        .tags_guest = true,
    },
    /* zen4 */
    {
        .footprint = skylake_footprint,
        .depth = 29,
        .address_bits = WHOLE_ADDRESS,
        .history_assumed = true,
    },
    /* zen5 */
    {
        .footprint = skylake_footprint,
        .depth = 29,
        .address_bits = WHOLE_ADDRESS,
        .tags_privilege = true,
        .history_assumed = true,
    },
    /* cortex-a72-r0. Arm publishes a loop count k, not a depth; N1's measured depth is 2k. */
    {
        .footprint = cortex_footprint,
        .depth = 16,
        .address_bits = WHOLE_ADDRESS,
        .history_assumed = true,
        .filters_history = true,
        .mmu_off_invalidates = true,
    },
    /* cortex-a76, whose CSV2 promises the tags */
    {
        .footprint = cortex_footprint,
        .depth = 48,
        .address_bits = WHOLE_ADDRESS,
        .tags_privilege = true,
        .tags_guest = true,
        .history_assumed = true,
    },
};

const char *profile_name(const struct cpu_profile *cpu)
{
    const char *own_name = predictor_profiles[cpu - cpu_profiles].own_name;
    return own_name != NULL ? own_name : cpu->name;
}
