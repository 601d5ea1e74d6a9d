/*
 * Arm's own cores, as Linux lists them for Spectre v2 and Spectre-BHB, and as the patch series of
 * January 2025 does for Spectre-BSE. Any other core is presumed affected by the first two.
 */
#include "lib/policy/arm64.h"

/* MIDR_EL1: implementer 31:24, variant (the r in r0p3) 23:20, part 15:4. */
#define IMPLEMENTER(midr) ((midr) >> 24)
#define VARIANT(midr)     ((midr) >> 20 & 0xf)
#define PART(midr)        ((midr) >> 4 & 0xfff)

#define IMPLEMENTER_ARM 0x41
#define PART_A72        0xd08

static const struct {
    uint16_t part;
    struct arm64_core core;
} cores[] = {
    {0xd03, {.v2_safe = true, .bhb_safe = true}}, /* Cortex-A53 */
    {0xd04, {.v2_safe = true, .bhb_safe = true}}, /* Cortex-A35 */
    {0xd05, {.v2_safe = true, .bhb_safe = true}}, /* Cortex-A55 */
    {0xd46, {.bhb_safe = true}},                  /* Cortex-A510 */
    {0xd80, {.bhb_safe = true}},                  /* Cortex-A520 */
    {0xd07, {.loops = 8}},                        /* Cortex-A57 */
    {PART_A72, {.loops = 8}},                     /* and BSE in r0 alone */
    {0xd09, {.has_bse = true}},                   /* Cortex-A73 */
    {0xd0a, {.has_bse = true}},                   /* Cortex-A75 */
    {0xd0b, {.loops = 24}},                       /* Cortex-A76 */
    {0xd0c, {.loops = 24}},                       /* Neoverse N1 */
    {0xd0d, {.loops = 24}},                       /* Cortex-A77 */
    {0xd40, {.loops = 32}},                       /* Neoverse V1 */
    {0xd41, {.loops = 32}},                       /* Cortex-A78 */
    {0xd44, {.loops = 32}},                       /* Cortex-X1 */
    {0xd47, {.loops = 32}},                       /* Cortex-A710 */
    {0xd48, {.loops = 32}},                       /* Cortex-X2 */
    {0xd49, {.loops = 32}},                       /* Neoverse N2 */
    {0xd4d, {.loops = 38}},                       /* Cortex-A715 */
    {0xd81, {.loops = 38}},                       /* Cortex-A720 */
    {0xd4e, {.loops = ARM64_MOST_LOOPS}},         /* Cortex-X3 */
    {0xd4f, {.loops = ARM64_MOST_LOOPS}},         /* Neoverse V2 */
};

struct arm64_core arm64_core_of(uint32_t midr)
{
    for (size_t i = 0; i < COUNT_OF(cores) && IMPLEMENTER(midr) == IMPLEMENTER_ARM; i++) {
        if (cores[i].part != PART(midr))
            continue;
        struct arm64_core core = cores[i].core;
        core.has_bse |= PART(midr) == PART_A72 && VARIANT(midr) == 0;
        return core;
    }
    return (struct arm64_core){.loops = 0};
}
