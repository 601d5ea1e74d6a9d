/* Reads an x86 CPU's facts. No other file in this folder depends on the CPU that it runs on. */
#include "lib/policy/cpu.h"
#include "lib/string.h"
#include "lib/x86.h"

#define RANGE_SHIFT 16

/* Asked for a leaf beyond its last, an Intel CPU answers with another leaf's data. */
static struct cpuid leaf_or_zeros(cpuid_source *ask, uint32_t leaf, uint32_t subleaf)
{
    uint32_t last_leaf = ask(leaf & CPUID_EXTENDED, 0).eax;
    bool same_range = last_leaf >> RANGE_SHIFT == leaf >> RANGE_SHIFT;

    return same_range && leaf <= last_leaf ? ask(leaf, subleaf) : (struct cpuid){0};
}

void cpu_facts_read(struct cpu_facts *facts)
{
    cpu_facts_ask(facts, cpuid);
}

void cpu_facts_ask(struct cpu_facts *facts, cpuid_source *ask)
{
    struct cpuid leaf0 = ask(0, 0);
    const uint32_t vendor[] = {leaf0.ebx, leaf0.edx, leaf0.ecx};
    memcpy(facts->vendor, vendor, VENDOR_LENGTH);
    facts->vendor[VENDOR_LENGTH] = '\0';

    struct cpuid leaf1 = leaf_or_zeros(ask, 1, 0);
    facts->leaf1_eax = leaf1.eax;
    facts->leaf1_ecx = leaf1.ecx;

    struct cpuid leaf5 = leaf_or_zeros(ask, 5, 0);
    facts->leaf5_ecx = leaf5.ecx;
    facts->leaf5_edx = leaf5.edx;
    facts->leaf6_eax = leaf_or_zeros(ask, 6, 0).eax;

    struct cpuid leaf7 = leaf_or_zeros(ask, 7, 0);
    uint32_t last_subleaf = leaf7.eax;
    facts->leaf7_edx = leaf7.edx;
    facts->leaf7_2_edx = last_subleaf >= 2 ? ask(7, 2).edx : 0;

    facts->leaf80000008_ebx = leaf_or_zeros(ask, 0x80000008, 0).ebx;

    struct cpuid leaf80000021 = leaf_or_zeros(ask, 0x80000021, 0);
    facts->leaf80000021_eax = leaf80000021.eax;
    facts->leaf80000021_ecx = leaf80000021.ecx;
}
