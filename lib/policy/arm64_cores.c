/*
 * The cores that Linux lists for Spectre v2 and Spectre-BHB, and the patch series of January 2025
 * for Spectre-BSE. Any other core is presumed affected by the first two.
 */
#include "lib/policy/arm64.h"

const struct arm64_core arm64_cores[] = {
    {"Cortex-A53", 0x410fd030, .v2_safe = true, .bhb_safe = true},
    {"Cortex-A35", 0x410fd040, .v2_safe = true, .bhb_safe = true},
    {"Cortex-A55", 0x410fd050, .v2_safe = true, .bhb_safe = true},
    {"Cortex-A510", 0x410fd460, .bhb_safe = true},
    {"Cortex-A520", 0x410fd800, .bhb_safe = true},
    {"Brahma-B53", 0x420f1000, .v2_safe = true, .bhb_safe = true},
    {"Kryo 2xx Silver", 0x510f8010, .v2_safe = true, .bhb_safe = true},
    {"Kryo 3xx Silver", 0x510f8030, .v2_safe = true, .bhb_safe = true},
    {"Kryo 4xx Silver", 0x510f8050, .v2_safe = true, .bhb_safe = true},
    {"Cortex-A57", MIDR_CORTEX_A57, .loops = 8},
    {"Cortex-A72", MIDR_CORTEX_A72, .loops = 8}, /* and BSE in r0 alone */
    {"Ampere1", 0xc00fac30, .loops = 11},
    {"Cortex-A76", 0x410fd0b0, .loops = 24},
    {"Neoverse N1", 0x410fd0c0, .loops = 24},
    {"Cortex-A77", 0x410fd0d0, .loops = 24},
    {"Cortex-A76AE", 0x410fd0e0, .loops = 24},
    {"HIP09", 0x480fd020, .loops = 24},
    {"Kryo 4xx Gold", 0x510f8040, .loops = 24},
    {"Neoverse V1", 0x410fd400, .loops = 32},
    {"Cortex-A78", 0x410fd410, .loops = 32},
    {"Cortex-A78AE", 0x410fd420, .loops = 32},
    {"Cortex-X1", 0x410fd440, .loops = 32},
    {"Cortex-A710", 0x410fd470, .loops = 32},
    {"Cortex-X2", 0x410fd480, .loops = 32},
    {"Neoverse N2", 0x410fd490, .loops = 32},
    {"Cortex-A78C", 0x410fd4b0, .loops = 32},
    {"Cortex-X1C", 0x410fd4c0, .loops = 32},
    {"TSV110", 0x480fd010, .v2_safe = true, .loops = 32},
    {"Cortex-A715", 0x410fd4d0, .loops = 38},
    {"Cortex-A720", 0x410fd810, .loops = 38},
    {"Cortex-A720AE", 0x410fd890, .loops = 38},
    {"Cortex-X3", 0x410fd4e0, .loops = ARM64_MOST_LOOPS},
    {"Neoverse V2", 0x410fd4f0, .loops = ARM64_MOST_LOOPS},
    {"Cortex-A73", MIDR_CORTEX_A73, .has_bse = true},
    {"Cortex-A75", MIDR_CORTEX_A75, .has_bse = true},
};

const size_t arm64_core_count = COUNT_OF(arm64_cores);

struct arm64_core arm64_core_of(uint32_t midr)
{
    for (size_t i = 0; i < arm64_core_count; i++) {
        struct arm64_core core = arm64_cores[i];

        if (MIDR_MODEL(core.midr) != MIDR_MODEL(midr))
            continue;
        core.has_bse |= core.midr == MIDR_CORTEX_A72 && MIDR_VARIANT(midr) == 0;
        return core;
    }
    return (struct arm64_core){.name = NULL};
}
