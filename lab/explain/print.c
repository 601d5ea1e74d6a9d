#include "lab/analysis/model.h"
#include "lab/explain/explanation.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"
#include "lib/policy/cpu.h"

#include <stdio.h>
#include <stdlib.h>

#define LABEL_WIDTH 23

static const char *const rsb_steps[] = {
    [RSB_STEP_NONE] = "nothing",
    [RSB_STEP_ONE_CALL] = "one call, against PBRSB",
    [RSB_STEP_FILL] = "a fill of 32 calls",
    [RSB_STEP_IBPB] = "IBPB",
};

static void print_row(const char *label, const char *text)
{
    printf("%-*s", LABEL_WIDTH, label);
    print_wrapped(LABEL_WIDTH, text);
}

/* Frees `value`. */
static void print_sourced(const char *label, char *value, const char *source)
{
    char *text = must_format("%s (%s)", value, source != ASSUMED ? source : "assumed");

    print_row(label, text);
    free(text);
    free(value);
}

static void print_predictor(const struct cpu_profile *profile)
{
    const struct predictor_profile *predictor = &profile->predictor;
    static const char *const tags[2][2] = {{"none", "privilege"}, {"guest", "guest, privilege"}};

    puts("\nThe predictor that the model takes it to have:");
    print_sourced("History depth:", must_format("%s", range_text(model_depth(profile)).text),
                  predictor->sources.depth);
    print_sourced("Address bits:", must_format("%u", predictor->address_bits),
                  predictor->sources.address_bits);
    print_sourced("Footprint:", must_format("%u bits", FOOTPRINT_BITS),
                  predictor->sources.footprint);
    print_sourced(
        "Tags:", must_format("%s", tags[predictor->tags_guest][predictor->tags_privilege]),
        predictor->sources.tags);
    print_sourced(
        "Siblings share:", must_format("%s", predictor->siblings_share ? "targets" : "nothing"),
        predictor->sources.siblings);
    print_sourced(
        "Flat loops:", must_format("%s", predictor->records_loops ? "recorded" : "unknown"),
        predictor->sources.loops);
}

static const char *yes_or_no(bool yes)
{
    return yes ? "yes" : "no";
}

/* What the decision rests on, in the order in which the policy asks, and then what it is. */
static void print_x86(const struct cpu_facts *facts, const struct decision *decision)
{
    print_row("In Linux's table:", yes_or_no(cpu_listed_for_vmscape(facts)));
    print_row("Under a hypervisor:", yes_or_no(cpu_is_virtual(facts)));
    print_row("BHI_CTRL:", yes_or_no(cpu_has_bhi_ctrl(facts)));
    print_row("IBPB:", cpu_microcode_is_barred(facts) ? "barred, on this microcode"
                                                      : yes_or_no(cpu_has_ibpb(facts)));
    print_row("Always-on IBRS:", cpu_has_auto_ibrs(facts) ? "yes, Automatic IBRS"
                                 : cpu_has_eibrs(facts)   ? "yes, eIBRS"
                                                          : "no");
    print_row("SMT:", !facts->smt_active                               ? "off"
                      : decision->smt_off                              ? "off, by the options"
                      : decision->defences.spec_ctrl & SPEC_CTRL_STIBP ? "on, with STIBP"
                                                                       : "on");
    print_row("Flush before ring 3:", defence_kinds[decision->defences.flush].name);
    print_row("RSB step on each exit:", rsb_steps[decision->defences.rsb_step]);
    print_row("Ring 0, Spectre v2:", decision->ring0);
    if (decision->ring0_note != NULL)
        print_row("", decision->ring0_note);
}

static void print_arm64(const struct arm64_facts *facts, const struct decision *decision)
{
    print_row("CSV2:", yes_or_no(facts->csv2 != 0));
    print_row("ECBHB:", yes_or_no(facts->ecbhb != 0));
    print_row("CLRBHB:", yes_or_no(facts->clrbhb != 0));
    printf("%-*s%s", LABEL_WIDTH,
           "Flush on each exit:", defence_kinds[decision->defences.flush].name);
    if (decision->defences.flush == DEFENCE_LOOP)
        printf(", of %u turns", decision->defences.loops);
    if (decision->defences.flush == DEFENCE_FIRMWARE)
        printf(", by the call 0x%x", decision->defences.firmware_call);
    putchar('\n');
}

/* Only the rows that differ from the answer above. */
static void print_alternative(const struct alternative *alternative, const struct decision *ours)
{
    const struct decision *other = &alternative->decision;

    printf("  Otherwise, %s:\n", alternative->condition);
    if (strcmp(other->status, ours->status) != 0)
        print_row("    status:", other->status);
    if (other->defences.flush != ours->defences.flush)
        print_row("    flush:", defence_kinds[other->defences.flush].name);
    if (other->defences.rsb_step != ours->defences.rsb_step)
        print_row("    RSB step:", rsb_steps[other->defences.rsb_step]);
    if (other->ring0 != ours->ring0)
        print_row("    ring 0:", other->ring0);
}

static void print_assumed(const struct explanation *explanation)
{
    for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
        if (explanation->assumed[gap][0] == '\0')
            continue;
        putchar('\n');
        print_wrapped(0, explanation->assumed[gap]);
        for (size_t i = 0; i < explanation->alternative_count; i++) {
            if (explanation->alternatives[i].gap == gap)
                print_alternative(&explanation->alternatives[i], &explanation->decision);
        }
    }
    if (explanation->subject.assumed[0] != '\0') {
        putchar('\n');
        print_wrapped(0, explanation->subject.assumed);
    }
}

void explanation_print(const struct explanation *explanation)
{
    const struct subject *subject = &explanation->subject;
    const struct decision *decision = &explanation->decision;

    puts(decision->status);
    print_wrapped(0, decision->reason);
    if (decision->smt_warning != NULL)
        puts(decision->smt_warning);
    if (explanation->nesting_note != NULL)
        print_wrapped(0, explanation->nesting_note);
    putchar('\n');
    print_row("CPU:", subject->name);
    if (decision->architecture == ARCHITECTURE_ARM64)
        print_arm64(&subject->facts.arm64, decision);
    else
        print_x86(&subject->facts, decision);
    print_assumed(explanation);

    if (subject->profile != NULL)
        print_predictor(subject->profile);
    if (subject->is_this_machine) {
        putchar('\n');
        print_row("The running kernel:", explanation->kernel_status != NULL
                                             ? explanation->kernel_status
                                             : "does not report on VMSCAPE");
        print_wrapped(0, explanation->kernel_comparison);
    }
}
