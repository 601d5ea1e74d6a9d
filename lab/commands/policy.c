#include "lab/analysis/model.h"
#include "lab/commands/commands.h"
#include "lab/report/kernel.h"
#include "lab/report/text.h"
#include "lab/system/cpuid_dump.h"
#include "lab/system/fail.h"
#include "lab/system/text_file.h"
#include "lab/system/this_cpu.h"
#include "lib/measure/cpu_name.h"
#include "lib/policy/cpu.h"
#include "lib/policy/profiles.h"
#include "lib/speculation.h"
#include "lib/x86.h"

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

/* No MSR is in a dump. Every Intel CPU from Ice Lake on has eIBRS, though some older ones do too.
 */
static struct cpu_facts facts_of_dump(cpuid_source *dump)
{
    struct cpu_facts facts = {.smt_active = true};

    cpu_facts_ask(&facts, dump);
    if (cpu_has_arch_capabilities(&facts) &&
        (cpu_has_bhi_ctrl(&facts) || cpu_is_ice_lake_class(&facts)))
        facts.arch_capabilities = ARCH_CAP_IBRS_ALL;
    return facts;
}

static void print_identity(const char *whose, const struct cpu_facts *facts, struct cpu_name name)
{
    char *text = must_format("%s %s (%s, signature 0x%x)", whose, name.text, facts->vendor,
                             facts->leaf1_eax);

    /* A dump may hold anything. */
    printable(text);
    print_row("CPU:", text);
    free(text);
}

static void print_profile(const struct cpu_profile *profile)
{
    printf("%-*sthe profile %s", LABEL_WIDTH, "CPU:", profile_base(profile)->name);
    if (profile->base != NULL)
        printf(", which is the base of %s", profile->name);
    putchar('\n');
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
    print_row("IBPB:", yes_or_no(cpu_has_ibpb(facts)));
    print_row("Always-on IBRS:", cpu_has_auto_ibrs(facts) ? "yes, Automatic IBRS"
                                 : cpu_has_eibrs(facts)   ? "yes, eIBRS"
                                                          : "no");
    print_row("SMT:", facts->smt_active ? "on" : "off");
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

static void print_kernel(const struct cpu_facts *facts, const struct decision *decision)
{
    char *status = kernel_says(KERNEL_VULNERABILITIES "vmscape");
    char *cmdline = kernel_says("/proc/cmdline");
    char *comparison = kernel_compare(facts, decision, status, cmdline);

    putchar('\n');
    print_row("The running kernel:", status != NULL ? status : "does not report on VMSCAPE");
    print_wrapped(0, comparison);
    free(comparison);
    free(cmdline);
    free(status);
}

static int policy(const struct arguments *arguments)
{
    const char *dump_path = arguments->given[FLAG_CPUID];
    cpuid_source *dump = dump_path != NULL ? cpuid_dump_load(dump_path) : NULL;
    struct cpu_facts facts = dump != NULL ? facts_of_dump(dump) : this_cpu_facts();
    struct cpu_name name = cpu_name_ask(dump != NULL ? dump : cpuid);
    struct decision decision;
    const char *options = arguments->options;

    if (arguments->profile != NULL)
        options = must_format("%s profile=%s", options, profile_base(arguments->profile)->name);
    if (!policy_decide(&decision, &facts, options))
        fail(STATUS_BAD_CALL, "%s", decision.error);
    if (dump != NULL && decision.profile != NULL)
        fail(STATUS_BAD_CALL, "--cpuid and a profile each name a CPU: give one of them");
    fputs(decision.ignored, stderr);

    puts(decision.status);
    print_wrapped(0, decision.reason);
    if (decision.smt_warning != NULL)
        puts(decision.smt_warning);
    putchar('\n');
    const struct cpu_profile *profile =
        arguments->profile != NULL ? arguments->profile : decision.profile;
    if (profile != NULL)
        print_profile(profile);
    else
        print_identity(dump != NULL ? "the dump's" : "this machine's", &facts, name);
    const struct cpu_facts *cpu = decision.profile != NULL ? &decision.profile->facts : &facts;
    if (decision.architecture == ARCHITECTURE_ARM64)
        print_arm64(&cpu->arm64, &decision);
    else
        print_x86(cpu, &decision);

    if (dump != NULL)
        puts("\nA dump holds no MSRs or settings. SMT is taken to be on, and eIBRS to exist from\n"
             "Ice Lake on. The status and the flush depend on neither.");
    else if (profile != NULL)
        print_predictor(profile);
    else
        print_kernel(&facts, &decision);
    return STATUS_OK;
}

const struct command policy_command = {
    .name = "policy",
    .usage = "[OPTIONS]",
    .summary = "Print Linux's VMSCAPE status for this machine or another CPU, and why",
    .flags = BIT(FLAG_APPEND) | BIT(FLAG_CPUID) | BIT(FLAG_PROFILE),
    .run = policy,
};
