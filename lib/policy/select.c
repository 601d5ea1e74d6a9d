/*
 * The decision itself. It follows Linux with version 6 of the patch series "VMSCAPE optimization
 * for BHI variant", which adds the BHB clear as a cheaper alternative to IBPB.
 */
#include "lib/format.h"
#include "lib/policy/arm64.h"
#include "lib/policy/cpu.h"
#include "lib/policy/options.h"
#include "lib/speculation.h"

struct choice {
    enum defence defence;
    const char *reason;
};

static bool is_affected(const struct cpu_facts *cpu, const struct policy_options *options)
{
    return options->vmscape == VMSCAPE_FORCE ||
           (cpu_listed_for_vmscape(cpu) && !cpu_is_virtual(cpu));
}

static const char *why_not_affected(const struct cpu_facts *cpu)
{
    if (cpu_is_virtual(cpu))
        return "This CPU is virtual, so Linux leaves the flush to the hypervisor underneath; "
               "vmscape=force overrides that.";
    if (cpu_is_ice_lake_class(cpu))
        return "Linux excuses this CPU, as it runs the short BHB clear on every VM exit anyway. "
               "Airlock does not: use flush=bhb-short.";
    return "This CPU is not in Linux's table of CPUs that VMSCAPE affects.";
}

static struct choice choose_defence(const struct cpu_facts *cpu,
                                    const struct policy_options *options)
{
    if (!is_affected(cpu, options))
        return (struct choice){DEFENCE_NONE, why_not_affected(cpu)};
    if (options->vmscape == VMSCAPE_OFF)
        return (struct choice){DEFENCE_NONE, "vmscape=off turns the defence off."};

    if (options->vmscape == VMSCAPE_IBPB && cpu_has_ibpb(cpu))
        return (struct choice){DEFENCE_IBPB, "vmscape=ibpb asks for IBPB, which makes the CPU "
                                             "forget the branch targets that it has learnt."};
    if (options->vmscape == VMSCAPE_IBPB)
        return (struct choice){DEFENCE_NONE, "vmscape=ibpb asks for IBPB, which this CPU lacks."};

    if (options->vmscape == VMSCAPE_AUTO && !(options->vectors & ATTACK_GUEST_HOST))
        return (struct choice){DEFENCE_NONE, "mitigations= turns off the defences against "
                                             "attacks by a guest on its host."};

    /* BHI_CTRL means Alder Lake or later: eIBRS, and a history too deep for the short form. */
    if (cpu_has_bhi_ctrl(cpu))
        return (struct choice){DEFENCE_BHB_LONG,
                               "This CPU keeps the guest's branch targets from the VMM but shares "
                               "its branch history, so the long BHB clear is enough."};
    if (cpu_has_ibpb(cpu))
        return (struct choice){DEFENCE_IBPB,
                               "This CPU may use the guest's branch targets in the VMM, so IBPB "
                               "makes it forget them; clearing history would not."};
    return (struct choice){DEFENCE_NONE,
                           "This CPU needs IBPB but lacks it; newer microcode may add it."};
}

static bool wants_ibpb_on_vm_exit(const struct cpu_facts *cpu, const struct policy_options *options)
{
    bool for_retbleed = options->retbleed == RETURN_IBPB && cpu_affected_by_retbleed(cpu);
    bool for_srso = options->srso == RETURN_IBPB && cpu_affected_by_srso(cpu);
    return (for_retbleed || for_srso) && cpu_has_ibpb(cpu);
}

static bool offers_legacy_ibrs(const struct cpu_facts *cpu)
{
    return cpu_vendor_is(cpu, VENDOR_INTEL) && (cpu_spec_ctrl_bits(cpu) & SPEC_CTRL_IBRS);
}

/* As in Linux, a mode that the CPU lacks becomes auto. */
static enum spectre_v2_option possible_mode(struct decision *decision, const struct cpu_facts *cpu,
                                            enum spectre_v2_option asked)
{
    if (asked == SPECTRE_V2_IBRS && !offers_legacy_ibrs(cpu))
        decision->ring0_note = "spectre_v2=ibrs needs an Intel CPU with IBRS, so auto decides.";
    if (asked == SPECTRE_V2_EIBRS && !cpu_has_eibrs(cpu) && !cpu_has_auto_ibrs(cpu))
        decision->ring0_note = "spectre_v2=eibrs needs eIBRS or AutoIBRS, so auto decides.";
    return decision->ring0_note != NULL ? SPECTRE_V2_AUTO : asked;
}

/*
 * What protects ring 0 itself, from Spectre v2 and its relatives. Where Linux would use retpolines,
 * having no indirect branch does as well. That is not enough where returns can be steered too.
 */
static void protect_kernel(struct decision *decision, const struct cpu_facts *cpu,
                           const struct policy_options *options)
{
    enum spectre_v2_option mode = possible_mode(decision, cpu, options->spectre_v2);
    bool wanted = mode == SPECTRE_V2_AUTO
                      ? (options->vectors & (ATTACK_USER_KERNEL | ATTACK_GUEST_HOST)) != 0
                      : mode != SPECTRE_V2_OFF;
    bool enhanced = wanted && mode != SPECTRE_V2_IBRS;
    bool for_retbleed = options->retbleed != RETURN_OFF && cpu_affected_by_retbleed(cpu);
    struct defences *defences = &decision->defences;
    bool auto_ibrs = enhanced && cpu_has_auto_ibrs(cpu);
    bool eibrs = enhanced && cpu_has_eibrs(cpu) && !auto_ibrs;
    bool legacy_ibrs =
        wanted && !eibrs && offers_legacy_ibrs(cpu) && (mode == SPECTRE_V2_IBRS || for_retbleed);

    defences->auto_ibrs = auto_ibrs;
    defences->legacy_ibrs = legacy_ibrs;
    defences->spec_ctrl = eibrs || legacy_ibrs ? SPEC_CTRL_IBRS : 0;
    decision->ring0 = auto_ibrs     ? "AutoIBRS"
                      : eibrs       ? "eIBRS"
                      : legacy_ibrs ? "legacy IBRS"
                      : wanted      ? "no indirect branches"
                                    : "off";

    if (wants_ibpb_on_vm_exit(cpu, options))
        defences->rsb_step = RSB_STEP_IBPB;
    else if (wanted && !eibrs && !auto_ibrs)
        defences->rsb_step = RSB_STEP_FILL;
    else if (eibrs && cpu_affected_by_pbrsb(cpu))
        defences->rsb_step = RSB_STEP_ONE_CALL;
    else
        defences->rsb_step = RSB_STEP_NONE;
}

/* SBPB is the cheaper barrier. What it leaves out matters only for SRSO. */
static void choose_barrier(struct defences *defences, const struct cpu_facts *cpu,
                           const struct policy_options *options)
{
    bool srso_off =
        options->srso == RETURN_OFF || (options->srso == RETURN_DEFAULT && options->vectors == 0);
    bool sbpb = cpu_has_sbpb(cpu) && (srso_off || !cpu_affected_by_srso(cpu));

    defences->ibpb_command = sbpb ? PRED_CMD_SBPB : PRED_CMD_IBPB;
    defences->guest_barrier =
        options->spectre_v2 != SPECTRE_V2_OFF && (options->vectors & ATTACK_GUEST_GUEST);
    defences->ibpb_fill = cpu_ibpb_keeps_returns(cpu);
}

/* No flush stops a guest that runs on the sibling thread at the same time. STIBP or eIBRS does. */
static void protect_from_sibling(struct decision *decision, const struct cpu_facts *cpu,
                                 const struct policy_options *options, bool mitigated)
{
    bool by_default = options->stibp == STIBP_AUTO && options->spectre_v2 != SPECTRE_V2_OFF &&
                      (options->vectors & (ATTACK_USER_USER | ATTACK_GUEST_GUEST)) &&
                      cpu_prefers_stibp_on(cpu);
    bool asked = options->stibp == STIBP_ON && (cpu_spec_ctrl_bits(cpu) & SPEC_CTRL_STIBP);
    struct defences *defences = &decision->defences;
    bool eibrs = (defences->spec_ctrl & SPEC_CTRL_IBRS) && !defences->legacy_ibrs;

    if (!cpu->smt_active || eibrs)
        return;
    if (by_default || asked)
        defences->spec_ctrl |= SPEC_CTRL_STIBP;
    else if (mitigated)
        decision->smt_warning = "VMSCAPE: SMT on, STIBP is required for full protection.";
}

static const char *status_of(enum defence defence, bool affected, bool flushed_on_vm_exit)
{
    if (defence != DEFENCE_NONE)
        return defence_kinds[defence].status;
    if (flushed_on_vm_exit)
        return "Mitigation: IBPB on VMEXIT";
    return affected ? "Vulnerable" : "Not affected";
}

bool policy_decide(struct decision *decision, const struct cpu_facts *facts, const char *options)
{
    *decision = (struct decision){0};
    struct policy_options parsed;
    if (!policy_options_parse(&parsed, decision, facts->architecture, options))
        return false;

    decision->architecture = parsed.architecture;
    decision->overridden = parsed.has_flush;
    decision->profile = parsed.profile;
    if (parsed.architecture == ARCHITECTURE_ARM64) {
        arm64_decide(decision, facts, &parsed);
        return true;
    }

    const struct cpu_facts *cpu = parsed.profile != NULL ? &parsed.profile->facts : facts;
    struct defences *defences = &decision->defences;
    protect_kernel(decision, cpu, &parsed);
    choose_barrier(defences, cpu, &parsed);

    bool affected = is_affected(cpu, &parsed);
    bool flushed_on_vm_exit = affected && defences->rsb_step == RSB_STEP_IBPB;
    struct choice choice = choose_defence(cpu, &parsed);
    if (flushed_on_vm_exit)
        choice =
            (struct choice){DEFENCE_NONE, "An IBPB already follows every VM exit, against "
                                          "Retbleed or SRSO, so none is needed before ring 3."};
    if (parsed.has_flush)
        choice = (struct choice){parsed.flush, "flush= chose this defence, whatever Linux would "
                                               "choose for this CPU."};

    defences->flush = choice.defence;
    if (!decision->own_counts) {
        /* A clear would take a count of 0 for 2^32, so there are counts even if none is selected.
         */
        bool is_clear = defence_kinds[choice.defence].bhb_outer != 0;
        const struct defence_kind *clear =
            &defence_kinds[is_clear ? choice.defence : DEFENCE_BHB_SHORT];

        defences->bhb_outer = clear->bhb_outer;
        defences->bhb_inner = clear->bhb_inner;
    }
    decision->reason = choice.reason;
    decision->status = status_of(choice.defence, affected, flushed_on_vm_exit);
    protect_from_sibling(decision, cpu, &parsed,
                         choice.defence != DEFENCE_NONE || flushed_on_vm_exit);
    return true;
}

static void fit_to_cpu(struct decision *decision, const struct cpu_facts *real)
{
    struct defences *defences = &decision->defences;
    uint64_t present = cpu_spec_ctrl_bits(real) & ~(cpu_has_eibrs(real) ? 0 : SPEC_CTRL_IBRS);

    defences->spec_ctrl &= (uint32_t)(present | (defences->legacy_ibrs ? SPEC_CTRL_IBRS : 0));
    defences->auto_ibrs &= cpu_has_auto_ibrs(real);
    defences->ibpb_fill |= cpu_ibpb_keeps_returns(real);
    if (!cpu_has_sbpb(real))
        defences->ibpb_command = PRED_CMD_IBPB;
    policy_idle(defences->idle, &decision->idle, real);
}

bool policy_decide_here(struct decision *decision, const struct cpu_facts *facts,
                        const char *options)
{
    if (!policy_decide(decision, facts, options))
        return false;
    if (decision->architecture != facts->architecture)
        format(decision->error, POLICY_MESSAGE_SIZE, "profile=%s is not an %s CPU",
               decision->profile->name, architecture_names[facts->architecture]);
    else if (facts->architecture == ARCHITECTURE_X86)
        fit_to_cpu(decision, facts);
    return decision->architecture == facts->architecture;
}
