#include "lab/explain/subject.h"

#include "abi/smccc.h"
#include "lab/explain/models.h"
#include "lab/system/fail.h"
#include "lab/system/text_file.h"
#include "lib/arm64.h"
#include "lib/measure/cpu_name.h"
#include "lib/policy/arm64.h"
#include "lib/policy/cpu.h"
#include "lib/x86.h"

#include <stdio.h>

#define A75_FIRST_WITH_CSV2 3
#define FIRST_LATE_CORE     0x410fd800
#define LAST_CORE_OF_ARM    0x410ffff0

void subject_set_name(struct subject *subject, const char *whose, const char *name)
{
    snprintf(subject->name, sizeof(subject->name), "%s%s (%s, signature 0x%x)", whose, name,
             subject->facts.vendor, subject->facts.leaf1_eax);
    printable(subject->name); /* a dump may hold anything */
}

void subject_assume_sbpb(struct subject *subject)
{
    if (!cpu_may_hide_sbpb(&subject->facts))
        return;
    subject->facts.leaf80000021_eax |= SRSO_BARRIERS;
    subject->gaps |= BIT(GAP_HIDDEN_SBPB);
}

struct subject subject_of_profile(const struct cpu_profile *profile)
{
    const struct cpu_profile *base = profile_base(profile);
    struct subject subject = {.facts = base->facts, .profile = profile};

    snprintf(subject.name, sizeof(subject.name), "the profile %s%s%s", base->name,
             profile != base ? ", which is the base of " : "",
             profile != base ? profile->name : "");
    return subject;
}

/* CSV2 came with later revisions of the cores that were on sale when Spectre was found. */
static bool typically_has_csv2(uint32_t midr)
{
    struct arm64_core core = arm64_core_of(midr);

    if (core.midr == MIDR_CORTEX_A72 || core.midr == MIDR_CORTEX_A73)
        return MIDR_VARIANT(midr) > 0;
    if (core.midr == MIDR_CORTEX_A75)
        return MIDR_VARIANT(midr) >= A75_FIRST_WITH_CSV2;
    return core.midr != MIDR_CORTEX_A57 && !core.v2_safe;
}

/* ECBHB and CLRBHB came after Spectre-BHB was found, with Arm's cores from the Cortex-A520 on. */
static bool may_have_bhb_features(uint32_t midr)
{
    struct arm64_core core = arm64_core_of(midr);
    return core.name == NULL || (core.midr >= FIRST_LATE_CORE && core.midr <= LAST_CORE_OF_ARM);
}

struct subject subject_of_core(uint32_t midr)
{
    const char *name = arm64_core_of(midr).name;
    struct subject subject = {
        .facts.architecture = ARCHITECTURE_ARM64,
        .facts.arm64 = {.midr = midr,
                        .csv2 = typically_has_csv2(midr),
                        .workaround_1 = SMCCC_PRESENT,
                        .workaround_3 = SMCCC_PRESENT},
        .gaps = BIT(GAP_CSV2) | BIT(GAP_FIRMWARE) |
                (may_have_bhb_features(midr) ? BIT(GAP_BHB_FEATURES) : 0),
    };

    snprintf(subject.name, sizeof(subject.name), "%s r%up%u (MIDR 0x%08x)",
             name != NULL ? name : "a core that Linux does not list,", MIDR_VARIANT(midr),
             midr & 0xf, midr);
    return subject;
}

/* Linux reports the worst of a machine's cores, and gives all the longest loop that one needs. */
static uint32_t need_of(const struct dump_core *dumped)
{
    struct arm64_core core = arm64_core_of((uint32_t)dumped->midr);

    if (core.bhb_safe || id_field(dumped->pfr0, PFR0_CSV2) == CSV2_WITH_BHB)
        return 0;
    return core.loops != 0 ? core.loops : ARM64_MOST_LOOPS + 1;
}

static struct subject subject_of_arm64_dump(const struct dump *dump)
{
    const struct dump_core *worst = dump->cores;

    for (size_t i = 1; i < dump->core_count; i++)
        worst = need_of(&dump->cores[i]) > need_of(worst) ? &dump->cores[i] : worst;
    if (worst->pfr0 == 0 && arm64_core_of((uint32_t)worst->midr).name == NULL)
        fail(STATUS_BAD_CALL,
             "%s is of a 32-bit Arm core (MIDR 0x%08lx), or lacks arm_id_aa64pfr0; the policy "
             "knows x86 and arm64",
             dump->path, worst->midr);

    struct subject subject = subject_of_core((uint32_t)worst->midr);
    struct arm64_facts *facts = &subject.facts.arm64;
    facts->ecbhb = id_field(worst->mmfr1, MMFR1_ECBHB);
    facts->clrbhb = id_field(worst->isar2, ISAR2_CLRBHB);
    if (facts->ecbhb || facts->clrbhb)
        subject.gaps &= ~BIT(GAP_BHB_FEATURES);

    /* Linux shows a program 0 in this field, whatever the core has. */
    if (id_field(worst->pfr0, PFR0_CSV2) != 0) {
        facts->csv2 = id_field(worst->pfr0, PFR0_CSV2);
        subject.gaps &= ~BIT(GAP_CSV2);
    }
    if (dump->core_count > 1)
        snprintf(subject.assumed, sizeof(subject.assumed),
                 "The dump has %zu kinds of core. Linux reports the worst, which is taken to be "
                 "this one.",
                 dump->core_count);
    return subject;
}

/* The CPU has that leaf, for all that the dump tells, but the dump does not hold it. */
static bool lacks(const struct dump *dump, uint32_t leaf)
{
    uint32_t first = leaf & CPUID_EXTENDED;
    return !dump->has(leaf, 0) && (!dump->has(first, 0) || dump->ask(first, 0).eax >= leaf);
}

static void fill_leaves(struct subject *subject, const struct dump *dump,
                        const struct cpu_facts *typical)
{
    struct cpu_facts *facts = &subject->facts;
    bool zen = cpu_is_amd_or_hygon(facts) && cpu_family(facts) >= AMD_FAMILY_ZEN_1_2;

    /* A leaf that is there counts, even if the one that would announce it is not. */
    if (!dump->has(7, 0))
        facts->leaf7_2_edx = dump->ask(7, 2).edx;
    if (!dump->has(CPUID_EXTENDED, 0)) {
        facts->leaf80000008_ebx = dump->ask(0x80000008, 0).ebx;
        facts->leaf80000021_eax = dump->ask(0x80000021, 0).eax;
        facts->leaf80000021_ecx = dump->ask(0x80000021, 0).ecx;
    }

    /* A firmware setting can hide Intel's higher leaves, until Linux undoes it. */
    if (lacks(dump, 7) || (!dump->has(7, 0) && cpu_listed_for_vmscape(facts))) {
        facts->leaf7_edx = typical->leaf7_edx;
        subject->gaps |= BIT(GAP_LEAF_7);
    }
    if (!dump->has(7, 2) && cpu_vendor_is(facts, VENDOR_INTEL) &&
        (subject->gaps & BIT(GAP_LEAF_7) ? cpu_has_bhi_ctrl(typical)
                                         : dump->ask(0, 0).eax >= 7 && dump->ask(7, 0).eax >= 2)) {
        facts->leaf7_2_edx = typical->leaf7_2_edx;
        subject->gaps |= BIT(GAP_LEAF_7_2);
    }
    if (cpu_is_amd_or_hygon(facts) && lacks(dump, 0x80000008)) {
        facts->leaf80000008_ebx = typical->leaf80000008_ebx;
        subject->gaps |= BIT(GAP_LEAF_80000008);
    }
    if (zen && lacks(dump, 0x80000021) &&
        (dump->has(CPUID_EXTENDED, 0) || cpu_family(facts) >= AMD_FAMILY_ZEN_3_4)) {
        facts->leaf80000021_eax = typical->leaf80000021_eax;
        facts->leaf80000021_ecx = typical->leaf80000021_ecx;
        subject->gaps |= BIT(GAP_LEAF_80000021);
    }
}

/* On a CPU that does not list ARCH_CAPABILITIES, that number may be another register's. */
static void fill_msrs(struct subject *subject, const struct dump *dump,
                      const struct cpu_facts *typical)
{
    struct cpu_facts *facts = &subject->facts;

    if (cpu_has_arch_capabilities(facts) && dump->arch_capabilities.present) {
        facts->arch_capabilities = dump->arch_capabilities.value;
    } else if (cpu_has_arch_capabilities(facts) && !cpu_is_amd_or_hygon(facts)) {
        facts->arch_capabilities = typical->arch_capabilities;
        subject->gaps |= BIT(GAP_ARCH_CAPABILITIES);
    }
    facts->microcode = cpu_microcode_in(facts, dump->microcode.value);
    if (facts->microcode == 0)
        subject->gaps |= BIT(GAP_MICROCODE);
}

struct subject subject_of_dump(const struct dump *dump)
{
    struct subject subject = {.assumed = "A dump holds no settings, so SMT is taken to be on.",
                              .facts.smt_active = true};

    if (dump->core_count > 0)
        return subject_of_arm64_dump(dump);
    if (!dump->has(0, 0) || !dump->has(1, 0))
        fail(STATUS_BAD_CALL, "%s lacks leaf %u, so it does not say which CPU it is of", dump->path,
             dump->has(0, 0));

    cpu_facts_ask(&subject.facts, dump->ask);
    struct cpu_facts typical = model_typical(&subject.facts);
    fill_leaves(&subject, dump, &typical);
    fill_msrs(&subject, dump, &typical);
    subject_assume_sbpb(&subject);
    subject_set_name(&subject, "the dump's ", cpu_name_ask(dump->ask).text);
    return subject;
}
