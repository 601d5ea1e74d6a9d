/*
 * What runs on entry from the guest. It follows Linux's choice for Spectre-BHB, with the patch
 * series of January 2025 that adds Spectre-BSE and the option spectre_bse.
 */
#include "lib/policy/arm64.h"

#include "abi/smccc.h"

enum state {
    UNAFFECTED,
    MITIGATED,
    VULNERABLE,
    STATE_COUNT,
};

/* The CPU decided for, what the tables say of it, and what was asked. */
struct question {
    struct arm64_facts cpu;
    struct arm64_core core;
    const struct policy_options *options;
};

struct choice {
    enum defence defence;
    const char *reason;
};

static bool is_offered(int32_t answer)
{
    return answer == SMCCC_PRESENT || answer == SMCCC_NOT_NEEDED;
}

static enum state v2_state(const struct question *q)
{
    if (q->cpu.csv2 != 0 || q->core.v2_safe || q->cpu.workaround_1 == SMCCC_NOT_NEEDED)
        return UNAFFECTED;
    if (q->options->mitigations_off || q->options->nospectre_v2)
        return VULNERABLE;
    return q->cpu.workaround_1 == SMCCC_PRESENT ? MITIGATED : VULNERABLE;
}

static bool has_bhb(const struct question *q)
{
    return q->cpu.csv2 != CSV2_WITH_BHB && !q->core.bhb_safe;
}

/*
 * On Cortex-A72 r0 both calls toggle the MMU. WORKAROUND_1 is the safer one to ask for, since a
 * hypervisor underneath may serve WORKAROUND_3 with the very loop that BSE defeats. 0 if none.
 */
static uint32_t firmware_call(const struct question *q)
{
    if (q->core.has_bse && q->core.loops != 0 && q->cpu.workaround_1 == SMCCC_PRESENT)
        return SMCCC_WORKAROUND_1;
    return q->cpu.workaround_3 == SMCCC_PRESENT ? SMCCC_WORKAROUND_3 : 0;
}

static struct choice choose_loop(const struct question *q)
{
    if (!q->core.has_bse)
        return (struct choice){DEFENCE_LOOP, "This core shares its branch history with the guest, "
                                             "and a loop of branches pushes that out."};
    if (!q->options->spectre_bse)
        return (struct choice){DEFENCE_LOOP,
                               "The loop stops Spectre-BHB but not Spectre-BSE. The firmware call "
                               "that stops both is slow, so it takes the option spectre_bse."};
    if (firmware_call(q) != SMCCC_WORKAROUND_1)
        return (struct choice){DEFENCE_LOOP, "spectre_bse asks for WORKAROUND_1, which the "
                                             "firmware does not offer here, so the loop stays."};
    return (struct choice){DEFENCE_FIRMWARE, "spectre_bse asks for the firmware's WORKAROUND_1, "
                                             "which stops Spectre-BSE as the loop does not."};
}

static struct choice choose_defence(const struct question *q)
{
    if (!has_bhb(q))
        return (struct choice){DEFENCE_NONE, "Spectre-BHB does not affect this core."};
    if (q->options->mitigations_off)
        return (struct choice){DEFENCE_NONE, "mitigations=off turns the defence off."};
    if (v2_state(q) == VULNERABLE && q->options->nospectre_v2)
        return (struct choice){DEFENCE_NONE, "nospectre_v2 leaves this core open to Spectre v2, "
                                             "and then clearing history would not help."};
    if (v2_state(q) == VULNERABLE)
        return (struct choice){DEFENCE_NONE,
                               "The firmware lacks WORKAROUND_1, which this core needs against "
                               "Spectre v2. Without it, clearing history would not help."};
    if (q->options->nospectre_bhb)
        return (struct choice){DEFENCE_NONE, "nospectre_bhb turns the defence off."};
    if (q->cpu.ecbhb != 0)
        return (struct choice){DEFENCE_NONE, "This core has ECBHB: the exception itself keeps the "
                                             "guest's branch history out of use."};
    if (q->cpu.clrbhb != 0)
        return (struct choice){DEFENCE_CLRBHB, "This core clears its branch history with one "
                                               "instruction, CLRBHB."};
    if (q->core.loops != 0)
        return choose_loop(q);
    if (firmware_call(q) != 0)
        return (struct choice){DEFENCE_FIRMWARE, "No loop is known to clear this core's branch "
                                                 "history, but the firmware's WORKAROUND_3 does."};
    return (struct choice){DEFENCE_NONE, "No loop is known to clear this core's branch history, "
                                         "and the firmware lacks WORKAROUND_3."};
}

static struct choice override(const struct question *q)
{
    if (q->options->flush == DEFENCE_FIRMWARE && firmware_call(q) == 0)
        return (struct choice){DEFENCE_NONE, "flush=firmware asks for a workaround call that the "
                                             "firmware does not offer for this core."};
    return (struct choice){q->options->flush, "flush= chose this defence, whatever Linux would "
                                              "choose for this CPU."};
}

/* flush= can pick a defence that does nothing on this core. */
static bool clears_history(const struct question *q, enum defence defence)
{
    if (defence == DEFENCE_NONE)
        return q->cpu.ecbhb != 0 && !q->options->mitigations_off && !q->options->nospectre_bhb;
    if (defence == DEFENCE_LOOP)
        return q->core.loops != 0;
    return defence == DEFENCE_FIRMWARE || q->cpu.clrbhb != 0;
}

#define WITH_BSE(text, if_vulnerable)                                                              \
    {                                                                                              \
        text, text ", BSE", text if_vulnerable                                                     \
    }
#define WITH_BHB(text)                                                                             \
    {                                                                                              \
        {text}, WITH_BSE(text ", BHB", ", but not BSE"),                                           \
            WITH_BSE(text ", but not BHB", " or BSE"),                                             \
    }

/* The text of Linux's file vulnerabilities/spectre_v2. */
static const char *status_of(const struct question *q, enum defence defence)
{
    static const char *const statuses[][STATE_COUNT][STATE_COUNT] = {
        [UNAFFECTED] = WITH_BHB("Mitigation: CSV2"),
        [MITIGATED] = WITH_BHB("Mitigation: Branch predictor hardening"),
    };
    enum state v2 = v2_state(q);
    enum state bhb = !has_bhb(q) ? UNAFFECTED : clears_history(q, defence) ? MITIGATED : VULNERABLE;
    enum state bse = bhb == UNAFFECTED || !q->core.has_bse ? UNAFFECTED
                     : defence == DEFENCE_FIRMWARE         ? MITIGATED
                                                           : VULNERABLE;

    if (v2 == VULNERABLE)
        return "Vulnerable";
    return v2 == UNAFFECTED && bhb == UNAFFECTED ? "Not affected" : statuses[v2][bhb][bse];
}

static struct arm64_facts facts_for(const struct cpu_facts *real, const struct cpu_profile *profile)
{
    if (profile == NULL)
        return real->arm64;

    struct arm64_facts cpu = profile->facts.arm64;
    if (real->architecture == ARCHITECTURE_ARM64 && !is_offered(real->arm64.workaround_1))
        cpu.workaround_1 = SMCCC_UNSUPPORTED;
    if (real->architecture == ARCHITECTURE_ARM64 && !is_offered(real->arm64.workaround_3))
        cpu.workaround_3 = SMCCC_UNSUPPORTED;
    return cpu;
}

void arm64_decide(struct decision *decision, const struct cpu_facts *real,
                  const struct policy_options *options)
{
    struct arm64_facts cpu = facts_for(real, options->profile);
    struct question question = {cpu, arm64_core_of(cpu.midr), options};
    struct choice choice = options->has_flush ? override(&question) : choose_defence(&question);
    struct defences *defences = &decision->defences;

    defences->flush = choice.defence;
    decision->reason = choice.reason;
    decision->status = status_of(&question, choice.defence);
    if (choice.defence == DEFENCE_LOOP)
        defences->loops = question.core.loops != 0 ? question.core.loops : ARM64_MOST_LOOPS;
    if (choice.defence == DEFENCE_LOOP && decision->own_counts)
        defences->loops = (uint32_t)defences->bhb_outer * defences->bhb_inner;
    if (choice.defence == DEFENCE_FIRMWARE)
        defences->firmware_call = firmware_call(&question);
}
