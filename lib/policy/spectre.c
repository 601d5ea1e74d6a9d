/* It follows Linux 6.18, built with every mitigation. */
#include "lib/policy/spectre.h"

#include "lib/policy/cpu.h"
#include "lib/speculation.h"

#define ATTACKS_ON_RING0 (ATTACK_USER_KERNEL | ATTACK_GUEST_HOST)
#define ATTACKS_ON_PEERS (ATTACK_USER_USER | ATTACK_GUEST_GUEST)

/* What SRSO's default stands for. Zen 5 keeps user mode from ring 0, and Zen 6 the guest too. */
static enum srso_mode default_srso(const struct cpu_facts *cpu, uint32_t vectors)
{
    bool from_guest = (vectors & ATTACK_GUEST_HOST) &&
                      !(cpu->leaf80000021_ecx & LEAF80000021_ECX_CONTEXTS_ISOLATED);
    bool from_user = (vectors & ATTACK_USER_KERNEL) &&
                     !(cpu->leaf80000021_eax & LEAF80000021_EAX_SRSO_USER_KERNEL_NO);

    if (from_guest || from_user)
        return SRSO_SAFE_RET;
    return vectors & ATTACKS_ON_PEERS ? SRSO_MICROCODE : SRSO_OFF;
}

static enum srso_mode choose_srso(const struct cpu_facts *cpu, const struct policy_options *options)
{
    bool by_default = options->srso == SRSO_AUTO;
    enum srso_mode mode = by_default ? default_srso(cpu, options->vectors) : options->srso;

    if (!cpu_affected_by_srso(cpu) || mode == SRSO_OFF)
        return SRSO_OFF;
    if (cpu_is_zen_1_or_2(cpu) && (cpu->smt_impossible || options->nosmt_force))
        return SRSO_MICROCODE;
    if (mode != SRSO_SAFE_RET && !cpu_ibpb_forgets_branch_types(cpu))
        return SRSO_MICROCODE;

    /* Where only a guest can attack, Safe RET gives way to a defence on the VM exit. */
    if (mode == SRSO_SAFE_RET && (cpu->leaf80000021_eax & LEAF80000021_EAX_SRSO_USER_KERNEL_NO))
        mode = SRSO_IBPB_ON_EXIT;
    if (mode != SRSO_IBPB_ON_EXIT)
        return mode;
    if (cpu->leaf80000021_eax & LEAF80000021_EAX_BP_SPEC_REDUCE)
        return SRSO_REDUCED_SPECULATION;

    /* flush= sets up an experiment, which a barrier that nobody asked for would spoil. */
    return cpu_has_ibpb(cpu) && !(by_default && options->has_flush) ? mode : SRSO_MICROCODE;
}

static enum retbleed_mode choose_retbleed(const struct cpu_facts *cpu,
                                          const struct policy_options *options, enum srso_mode srso)
{
    enum retbleed_mode mode = options->retbleed;
    bool intel = cpu_vendor_is(cpu, VENDOR_INTEL);

    if (!cpu_affected_by_retbleed(cpu) && !options->retbleed_forced)
        return RETBLEED_OFF;
    if (srso == SRSO_IBPB)
        return RETBLEED_IBPB;
    if ((mode == RETBLEED_IBPB && !cpu_has_ibpb(cpu)) || (mode == RETBLEED_STUFF && !intel))
        mode = RETBLEED_AUTO;
    if (mode == RETBLEED_AUTO && !(options->vectors & ATTACKS_ON_RING0))
        return RETBLEED_OFF;

    /* On Intel, IBRS takes the place of AMD's two defences. */
    if (intel && (mode == RETBLEED_UNRET || mode == RETBLEED_IBPB))
        return RETBLEED_AUTO;
    return mode == RETBLEED_AUTO && cpu_is_amd_or_hygon(cpu) ? RETBLEED_UNRET : mode;
}

static bool offers_legacy_ibrs(const struct cpu_facts *cpu)
{
    return cpu_vendor_is(cpu, VENDOR_INTEL) && (cpu_spec_ctrl_bits(cpu) & SPEC_CTRL_IBRS);
}

static const char *why_impossible(const struct cpu_facts *cpu, enum spectre_v2_option asked)
{
    if (asked == SPECTRE_V2_IBRS && !offers_legacy_ibrs(cpu))
        return "spectre_v2=ibrs needs an Intel CPU with IBRS, so auto decides.";
    if ((asked == SPECTRE_V2_EIBRS || asked == SPECTRE_V2_EIBRS_RETPOLINE) && !cpu_has_eibrs(cpu) &&
        !cpu_has_auto_ibrs(cpu))
        return "spectre_v2=eibrs needs eIBRS or AutoIBRS, so auto decides.";
    return NULL;
}

/* Retpolines are not enough where returns can be steered too, so there `auto` takes IBRS. */
static enum ring0_mode choose_ring0(const struct cpu_facts *cpu, enum spectre_v2_option asked,
                                    uint32_t vectors, enum retbleed_mode retbleed)
{
    bool wanted = asked != SPECTRE_V2_AUTO || (vectors & ATTACKS_ON_RING0);

    if (!cpu_affected_by_spectre_v2(cpu) && asked != SPECTRE_V2_ON)
        return RING0_NOT_AFFECTED;
    if (asked == SPECTRE_V2_OFF)
        return RING0_OFF;
    if (asked == SPECTRE_V2_IBRS)
        return RING0_LEGACY_IBRS;
    if (asked == SPECTRE_V2_RETPOLINE || asked == SPECTRE_V2_LFENCE)
        return RING0_RETPOLINES;
    if (wanted && cpu_has_auto_ibrs(cpu))
        return RING0_AUTO_IBRS;
    if (wanted && cpu_has_eibrs(cpu))
        return RING0_EIBRS;
    if (asked == SPECTRE_V2_AUTO && retbleed == RETBLEED_AUTO && offers_legacy_ibrs(cpu))
        return RING0_LEGACY_IBRS;
    return wanted ? RING0_RETPOLINES : RING0_OFF;
}

/* AMD's two defences against Retbleed leave the sibling thread free to train returns. */
static bool retbleed_needs_stibp(enum retbleed_mode mode)
{
    return mode == RETBLEED_UNRET || mode == RETBLEED_IBPB;
}

static bool has_stibp(const struct cpu_facts *cpu)
{
    return cpu_spec_ctrl_bits(cpu) & SPEC_CTRL_STIBP;
}

static bool turns_smt_off(const struct cpu_facts *cpu, const struct policy_options *options,
                          enum retbleed_mode retbleed)
{
    bool for_any = options->auto_nosmt && (options->vectors & ATTACK_CROSS_THREAD) &&
                   (options->vectors & (ATTACKS_ON_RING0 | ATTACKS_ON_PEERS));
    uint32_t leaks = cpu_sibling_leaks(cpu);

    if (retbleed_needs_stibp(retbleed) && !has_stibp(cpu))
        leaks |= LEAK_RETBLEED;
    leaks &= ~options->unmitigated;
    return options->nosmt || (leaks & options->nosmt_for) || (leaks != 0 && for_any);
}

/* Linux's STIBP is each task's own choice, unless something raises it to always on. */
static bool wants_stibp(const struct cpu_facts *cpu, const struct policy_options *options,
                        const struct spectre_choices *choices)
{
    bool for_each_task = options->stibp == STIBP_FOR_EACH_TASK ||
                         (options->stibp == STIBP_AUTO && (options->vectors & ATTACKS_ON_PEERS) &&
                          (options->vectors & ATTACK_CROSS_THREAD));

    if (!has_stibp(cpu) || options->spectre_v2 == SPECTRE_V2_OFF ||
        choices->ring0 == RING0_NOT_AFFECTED || choices->ring0 == RING0_EIBRS)
        return false;
    return options->stibp == STIBP_ON || options->spectre_v2 == SPECTRE_V2_ON ||
           (for_each_task &&
            (cpu_prefers_stibp_on(cpu) || retbleed_needs_stibp(choices->retbleed)));
}

/* Against BHI in ring 0. Retpolines make it needless, unless returns use the history too. */
static bool clears_on_exit(const struct cpu_facts *cpu, const struct policy_options *options)
{
    enum spectre_v2_option asked = options->spectre_v2;
    bool wanted = options->bhi == BHI_ON ||
                  (options->bhi == BHI_AUTO && (options->vectors & ATTACK_GUEST_HOST));
    bool needless = (asked == SPECTRE_V2_RETPOLINE || asked == SPECTRE_V2_EIBRS_RETPOLINE) &&
                    !(cpu->arch_capabilities & ARCH_CAP_RRSBA);

    return wanted && !needless && asked != SPECTRE_V2_OFF && cpu_has_eibrs(cpu) &&
           !cpu_has_bhi_ctrl(cpu);
}

struct spectre_choices spectre_choose(const struct cpu_facts *cpu,
                                      const struct policy_options *options)
{
    struct spectre_choices choices = {.ring0_note = why_impossible(cpu, options->spectre_v2)};
    enum spectre_v2_option asked =
        choices.ring0_note != NULL ? SPECTRE_V2_AUTO : options->spectre_v2;

    choices.srso = choose_srso(cpu, options);
    choices.retbleed = choose_retbleed(cpu, options, choices.srso);
    if (choices.retbleed == RETBLEED_IBPB && cpu_affected_by_srso(cpu) &&
        cpu_ibpb_forgets_branch_types(cpu))
        choices.srso = SRSO_IBPB;
    choices.ring0 = choose_ring0(cpu, asked, options->vectors, choices.retbleed);
    choices.smt_off = turns_smt_off(cpu, options, choices.retbleed);
    choices.stibp = wants_stibp(cpu, options, &choices);
    choices.clears_on_exit = clears_on_exit(cpu, options);
    return choices;
}
