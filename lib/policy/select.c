/*
 * The decision itself. It follows Linux with version 6 of the patch series "VMSCAPE optimization
 * for BHI variant", which adds the BHB clear as a cheaper alternative to IBPB.
 */
#include "lib/format.h"
#include "lib/policy/arm64.h"
#include "lib/policy/cpu.h"
#include "lib/policy/spectre.h"

#define NOT_AFFECTED "Not affected"

/* The CPU decided for, what was asked, and what is chosen against the other flaws. */
struct question {
    const struct cpu_facts *cpu;
    const struct policy_options *options;
    struct spectre_choices spectre;
};

struct choice {
    enum defence defence;
    const char *reason;
};

static bool is_affected(const struct question *q)
{
    return q->options->vmscape_forced ||
           (cpu_listed_for_vmscape(q->cpu) && !cpu_is_virtual(q->cpu));
}

static const char *why_not_affected(const struct question *q)
{
    if (cpu_is_virtual(q->cpu))
        return "This CPU is virtual, so Linux leaves the flush to the hypervisor underneath; "
               "vmscape=force overrides that.";
    if (cpu_is_ice_lake_class(q->cpu) && q->spectre.clears_on_exit)
        return "Linux excuses this CPU, as it runs the short BHB clear on every VM exit anyway. "
               "Airlock does not: use flush=bhb-short.";
    if (cpu_is_ice_lake_class(q->cpu))
        return "Linux's table leaves this CPU out, counting on a BHB clear on every VM exit. Here "
               "that clear is off, so nothing keeps guest history from the VMM.";
    return "This CPU is not in Linux's table of CPUs that VMSCAPE affects.";
}

/* BHI_CTRL means Alder Lake or later: eIBRS, and a history too deep for the short form. */
static struct choice choose_by_cpu(const struct question *q)
{
    if (cpu_has_bhi_ctrl(q->cpu) && q->spectre.ring0 == RING0_EIBRS)
        return (struct choice){DEFENCE_BHB_LONG,
                               "This CPU keeps the guest's branch targets from the VMM but shares "
                               "its branch history, so the long BHB clear is enough."};
    if (cpu_has_bhi_ctrl(q->cpu))
        return (struct choice){DEFENCE_BHB_LONG,
                               "BHI_CTRL makes Linux choose the long BHB clear, which counts on "
                               "eIBRS against the guest's targets. Here eIBRS is off: use "
                               "vmscape=ibpb."};
    if (!cpu_has_ibpb(q->cpu))
        return (struct choice){DEFENCE_NONE,
                               "This CPU needs IBPB but lacks it; newer microcode may add it."};
    if (cpu_has_eibrs(q->cpu))
        return (struct choice){DEFENCE_IBPB, "This CPU has eIBRS but not BHI_CTRL, by which Linux "
                                             "tells that a BHB clear is enough, so it gets IBPB."};
    return (struct choice){DEFENCE_IBPB,
                           "This CPU may use the guest's branch targets in the VMM, so IBPB "
                           "makes it forget them; clearing history would not."};
}

static struct choice choose_defence(const struct question *q)
{
    enum vmscape_option asked = q->options->vmscape;

    if (!is_affected(q))
        return (struct choice){DEFENCE_NONE, why_not_affected(q)};
    if (asked == VMSCAPE_OFF)
        return (struct choice){DEFENCE_NONE, "vmscape=off turns the defence off."};
    if (asked == VMSCAPE_AUTO && !(q->options->vectors & ATTACK_GUEST_HOST))
        return (struct choice){DEFENCE_NONE, "mitigations= turns off the defences against "
                                             "attacks by a guest on its host."};
    if (cpu_microcode_is_barred(q->cpu))
        return (struct choice){DEFENCE_NONE, "This CPU needs IBPB, which Linux bars on this faulty "
                                             "microcode of early 2018; newer microcode mends it."};

    if (asked == VMSCAPE_IBPB && cpu_has_ibpb(q->cpu))
        return (struct choice){DEFENCE_IBPB, "vmscape=ibpb asks for IBPB, which makes the CPU "
                                             "forget the branch targets that it has learnt."};
    if (asked == VMSCAPE_IBPB)
        return (struct choice){DEFENCE_NONE, "vmscape=ibpb asks for IBPB, which this CPU lacks."};
    return choose_by_cpu(q);
}

/* NULL unless Linux lets an IBPB after every exit stand for the flush. It overlooks SRSO_IBPB. */
static const char *why_flushed_on_vm_exit(const struct question *q)
{
    if (q->spectre.retbleed == RETBLEED_IBPB)
        return "An IBPB already follows every VM exit, against Retbleed, so none is needed before "
               "ring 3.";
    if (q->spectre.srso == SRSO_IBPB_ON_EXIT && q->options->srso == SRSO_IBPB_ON_EXIT)
        return "An IBPB already follows every VM exit, against SRSO, so none is needed before "
               "ring 3.";
    if (q->spectre.srso == SRSO_IBPB_ON_EXIT)
        return "This CPU has SRSO only from a guest, and lacks BpSpecReduce. So an IBPB follows "
               "every VM exit, and none is needed before ring 3.";
    return NULL;
}

static enum rsb_step choose_rsb_step(const struct question *q)
{
    enum ring0_mode ring0 = q->spectre.ring0;

    if (q->spectre.retbleed == RETBLEED_IBPB || q->spectre.srso == SRSO_IBPB ||
        q->spectre.srso == SRSO_IBPB_ON_EXIT)
        return RSB_STEP_IBPB;
    if (ring0 == RING0_RETPOLINES || ring0 == RING0_LEGACY_IBRS)
        return RSB_STEP_FILL;
    return ring0 == RING0_EIBRS && cpu_affected_by_pbrsb(q->cpu) ? RSB_STEP_ONE_CALL
                                                                 : RSB_STEP_NONE;
}

static void protect_kernel(struct decision *decision, const struct question *q)
{
    static const char *const names[] = {
        [RING0_NOT_AFFECTED] = "not affected",
        [RING0_OFF] = "off",
        [RING0_RETPOLINES] = "no indirect branches",
        [RING0_LEGACY_IBRS] = "legacy IBRS",
        [RING0_EIBRS] = "eIBRS",
        [RING0_AUTO_IBRS] = "AutoIBRS",
    };
    struct defences *defences = &decision->defences;
    enum ring0_mode ring0 = q->spectre.ring0;

    decision->ring0 = names[ring0];
    decision->ring0_note = q->spectre.ring0_note;
    defences->auto_ibrs = ring0 == RING0_AUTO_IBRS;
    defences->legacy_ibrs = ring0 == RING0_LEGACY_IBRS;
    defences->spec_ctrl = ring0 == RING0_EIBRS || ring0 == RING0_LEGACY_IBRS ? SPEC_CTRL_IBRS : 0;
    defences->rsb_step = choose_rsb_step(q);
}

/* SBPB is the cheaper barrier. What it leaves out matters only for SRSO. */
static void choose_barrier(struct defences *defences, const struct question *q)
{
    enum spectre_v2_option asked = q->options->spectre_v2;
    bool sbpb = cpu_has_sbpb(q->cpu) && q->spectre.srso == SRSO_OFF;

    defences->ibpb_command = sbpb ? PRED_CMD_SBPB : PRED_CMD_IBPB;
    defences->guest_barrier =
        asked != SPECTRE_V2_OFF && q->spectre.ring0 != RING0_NOT_AFFECTED &&
        (asked == SPECTRE_V2_ON || (q->options->vectors & ATTACK_GUEST_GUEST));
    defences->ibpb_fill = cpu_ibpb_keeps_returns(q->cpu);
}

/* No flush stops a guest that runs on the sibling thread at the same time. STIBP or eIBRS does. */
static void protect_from_sibling(struct decision *decision, const struct question *q,
                                 bool mitigated)
{
    decision->smt_off = q->spectre.smt_off;
    if (!q->cpu->smt_active || q->spectre.smt_off || q->spectre.ring0 == RING0_EIBRS)
        return;
    if (q->spectre.stibp)
        decision->defences.spec_ctrl |= SPEC_CTRL_STIBP;
    else if (mitigated)
        decision->smt_warning = "VMSCAPE: SMT on, STIBP is required for full protection.";
}

static const char *status_of(enum defence defence, bool affected, bool flushed_on_vm_exit)
{
    if (defence != DEFENCE_NONE)
        return defence_kinds[defence].status;
    if (flushed_on_vm_exit)
        return "Mitigation: IBPB on VMEXIT";
    return affected ? "Vulnerable" : NOT_AFFECTED;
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
    const struct question question = {cpu, &parsed, spectre_choose(cpu, &parsed)};
    struct defences *defences = &decision->defences;
    protect_kernel(decision, &question);
    choose_barrier(defences, &question);

    bool affected = is_affected(&question);
    bool flushed_on_vm_exit = affected && why_flushed_on_vm_exit(&question) != NULL;
    struct choice choice = choose_defence(&question);
    if (flushed_on_vm_exit)
        choice = (struct choice){DEFENCE_NONE, why_flushed_on_vm_exit(&question)};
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
    protect_from_sibling(decision, &question, choice.defence != DEFENCE_NONE || flushed_on_vm_exit);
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
    if (cpu_microcode_is_barred(real)) {
        defences->ibpb_command = 0;
        defences->spec_ctrl = 0;
        defences->legacy_ibrs = false;
    }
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

/* KVM issues that IBPB only for a guest to which it shows the barrier. */
const char *policy_nesting_note(const struct decision *decision, const struct cpu_facts *cpu)
{
    if (!cpu_is_virtual(cpu) || decision->defences.flush != DEFENCE_NONE ||
        decision->defences.rsb_step == RSB_STEP_IBPB)
        return NULL;
    if (cpu_vendor_is(cpu, VENDOR_INTEL) && cpu_has_ibpb(cpu))
        return NESTED_ON_INTEL;
    if (cpu_is_amd_or_hygon(cpu) && decision->profile == NULL &&
        text_is(text_of(decision->status), NOT_AFFECTED))
        return NESTED_ON_AMD;
    return NULL;
}
