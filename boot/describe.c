#include "boot/describe.h"

#include "lib/format.h"
#include "lib/policy/cpu.h"
#include "lib/policy/profiles.h"

struct boot_cpu describe_cpu(const struct cpu_facts *real)
{
    struct boot_cpu cpu = {
        .lists_ibpb = cpu_has_ibpb(real),
        .spec_ctrl_bits = cpu_spec_ctrl_bits(real),
        .workaround_1 = real->arm64.workaround_1,
        .workaround_3 = real->arm64.workaround_3,
    };

    if (real->architecture == ARCHITECTURE_ARM64)
        format(cpu.name, sizeof(cpu.name), "MIDR 0x%x, CSV2 %u", real->arm64.midr,
               real->arm64.csv2);
    else
        format(cpu.name, sizeof(cpu.name), "%s, signature 0x%x, microcode 0x%x", real->vendor,
               real->leaf1_eax, real->microcode);
    return cpu;
}

static void explain_x86(char *text, size_t size, const struct decision *decision,
                        const struct cpu_facts *real)
{
    const char *nesting_note = policy_nesting_note(decision, real);
    size_t length = format(text, size, "VMSCAPE: %s\n%s\n%s", decision->status, decision->reason,
                           decision->own_counts
                               ? "bhb_counts= changes the BHB clear, which may then be too short.\n"
                               : "");

    if (decision->smt_warning != NULL && real->smt_active)
        length += format(text + length, size - length, "%s\n", decision->smt_warning);
    if (nesting_note != NULL)
        length += format(text + length, size - length, "%s\n", nesting_note);
    if (decision->ring0_note != NULL)
        length += format(text + length, size - length, "%s\n", decision->ring0_note);
    format(text + length, size - length, "Spectre v2 in ring 0: %s%s\n", decision->ring0,
           decision->defences.spec_ctrl & SPEC_CTRL_STIBP ? ", STIBP" : "");
}

static void explain_arm64(char *text, size_t size, const struct decision *decision, bool has_ecbhb)
{
    format(text, size, "Spectre v2: %s\n%s\n%s%s", decision->status, decision->reason,
           has_ecbhb ? "This core has ECBHB, so it needs no defence on entry.\n" : "",
           decision->own_counts ? "bhb_counts= changes the loop, which may then be too short.\n"
                                : "");
}

void describe_decision(struct boot_words *words, const struct decision *decision,
                       const struct cpu_facts *real)
{
    const struct defences *defences = &decision->defences;
    const char *profile = decision->profile != NULL ? decision->profile->name : "none";
    size_t length = format(words->notes, sizeof(words->notes), "%s", decision->ignored);

    if (cpu_microcode_is_barred(real))
        length += format(words->notes + length, sizeof(words->notes) - length,
                         "IBPB, IBRS and STIBP can crash a CPU with this microcode, so they are "
                         "refused whatever the options say: update the firmware\n");
    if (decision->profile != NULL)
        format(words->notes + length, sizeof(words->notes) - length,
               "deciding as if this CPU were %s\n", profile);
    format(words->defence, sizeof(words->defence), "%s", defence_kinds[defences->flush].name);

    /* A defence's usual counts are left out, so that the checker holds it to counts of its own. */
    format(words->names, sizeof(words->names), "profile=%s counts=%u,%u", profile,
           decision->own_counts ? defences->bhb_outer : 0,
           decision->own_counts ? defences->bhb_inner : 0);
    if (real->architecture == ARCHITECTURE_ARM64)
        explain_arm64(words->verdict, sizeof(words->verdict), decision,
                      decision->profile == NULL && real->arm64.ecbhb != 0);
    else
        explain_x86(words->verdict, sizeof(words->verdict), decision, real);
}
