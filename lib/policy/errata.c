#include "lib/policy/errata.h"

#include "lib/policy/cpu.h"

#define MSR_DE_CFG  0xc0011029
#define MSR_BP_CFG  0xc001102e
#define MSR_DE_CFG2 0xc00110e3

#define NEVER_FIXED 0

/* The models of Zen 2, each with the first microcode that mends Zenbleed by itself. */
static const struct zen2_models {
    uint8_t first, last;
    uint32_t zenbleed_fixed_from;
} zen2_models[] = {
    {0x30, 0x3f, 0x0830107b}, {0x40, 0x4f, NEVER_FIXED}, {0x60, 0x67, 0x0860010c},
    {0x68, 0x6f, 0x08608107}, {0x70, 0x7f, 0x08701033},  {0x90, 0x91, NEVER_FIXED},
    {0xa0, 0xaf, 0x08a00009},
};

static bool is_among(const struct cpu_facts *cpu, uint32_t family, uint32_t first, uint32_t last)
{
    return cpu_vendor_is(cpu, VENDOR_AMD) && cpu_family(cpu) == family && cpu_model(cpu) >= first &&
           cpu_model(cpu) <= last;
}

static const struct zen2_models *as_zen2(const struct cpu_facts *cpu)
{
    for (size_t i = 0; i < COUNT_OF(zen2_models); i++) {
        if (is_among(cpu, AMD_FAMILY_ZEN_1_2, zen2_models[i].first, zen2_models[i].last))
            return &zen2_models[i];
    }
    return NULL;
}

static bool is_zen4(const struct cpu_facts *cpu)
{
    return is_among(cpu, AMD_FAMILY_ZEN_3_4, 0x10, 0x1f) ||
           is_among(cpu, AMD_FAMILY_ZEN_3_4, 0x60, 0xaf);
}

uint32_t errata_list(struct boot_erratum errata[BOOT_MAX_ERRATA], const struct cpu_facts *real)
{
    const struct zen2_models *zen2 = as_zen2(real);
    uint32_t count = 0;

    /* The MSRs are then the outer hypervisor's, and the model may be made up. */
    if (cpu_is_virtual(real))
        return 0;

    /* Without it, a core raises stray #UD faults while STIBP is off. */
    if (is_zen4(real))
        errata[count++] = (struct boot_erratum){"Erratum 1485", .msr = MSR_BP_CFG, .bit = 5};
    if (zen2 == NULL)
        return count;

    /* Predictions at what is no branch; a flaw of the op cache; stale vector registers. */
    errata[count++] = (struct boot_erratum){"Retbleed", .msr = MSR_DE_CFG2, .bit = 1};
    errata[count++] = (struct boot_erratum){"AMD-SB-7052", .msr = MSR_BP_CFG, .bit = 33};
    if (zen2->zenbleed_fixed_from == NEVER_FIXED || real->microcode < zen2->zenbleed_fixed_from)
        errata[count++] = (struct boot_erratum){"Zenbleed", .msr = MSR_DE_CFG, .bit = 9};
    return count;
}
