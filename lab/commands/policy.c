#include "lab/commands/commands.h"
#include "lab/engine/boot_options.h"
#include "lab/explain/cmdline.h"
#include "lab/explain/explanation.h"
#include "lab/report/json.h"
#include "lab/report/kernel.h"
#include "lab/system/fail.h"
#include "lab/system/text_file.h"
#include "lab/system/this_cpu.h"
#include "lib/measure/cpu_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define ONE_CPU "--cpuid, --cpu and a profile each name a CPU: give one of them"

static struct subject this_machine(void)
{
    struct subject subject = {.facts = this_cpu_facts(), .is_this_machine = true};

    subject_set_name(&subject, "this machine's ", cpu_name_read().text);
    subject_assume_sbpb(&subject);
    return subject;
}

static struct subject subject_of_flags(const struct arguments *arguments)
{
    const char *dump = arguments->given[FLAG_CPUID];
    const char *name = arguments->given[FLAG_CPU];

    if ((dump != NULL) + (name != NULL) + (arguments->profile != NULL) > 1)
        fail(STATUS_BAD_CALL, ONE_CPU);
    if (dump != NULL)
        return subject_of_dump(dump_load(dump));
    if (name != NULL)
        return subject_named(name);
    return arguments->profile != NULL ? subject_of_profile(arguments->profile) : this_machine();
}

/* Returns the options that the decision was made under. */
static const char *decide(struct explanation *explanation, const char *cmdline,
                          enum architecture architecture)
{
    const struct subject *subject = &explanation->subject;
    struct cmdline sorted = cmdline_sort(cmdline, architecture);
    const char *options = boot_options_check(sorted.options);

    if (subject->profile != NULL)
        options = must_format("%s profile=%s", options, profile_base(subject->profile)->name);
    if (!policy_decide(&explanation->decision, &subject->facts, options))
        fail(STATUS_BAD_CALL, "%s", explanation->decision.error);
    explanation->passed_over = printable(sorted.passed_over);
    free(sorted.options);
    return options;
}

static void compare_with_kernel(struct explanation *explanation)
{
    char *status = kernel_says(KERNEL_VULNERABILITIES "vmscape");
    char *cmdline = kernel_says("/proc/cmdline");

    explanation->kernel_status = status != NULL ? printable(status) : NULL;
    explanation->kernel_comparison =
        kernel_compare(&explanation->subject.facts, &explanation->decision, status, cmdline);
    free(cmdline);
}

static void explain(struct explanation *explanation, const struct arguments *arguments)
{
    struct subject *subject = &explanation->subject;

    *subject = subject_of_flags(arguments);
    const char *options = decide(explanation, arguments->options, subject->facts.architecture);

    /* The option profile= names a CPU too, whose architecture may have other options. */
    if (explanation->decision.profile != NULL && subject->profile == NULL) {
        if (!subject->is_this_machine)
            fail(STATUS_BAD_CALL, ONE_CPU);
        *subject = subject_of_profile(explanation->decision.profile);
        options = decide(explanation, arguments->options, subject->facts.architecture);
    }
    explanation->nesting_note = policy_nesting_note(&explanation->decision, &subject->facts);
    explanation_weigh_gaps(explanation, options);
    if (subject->is_this_machine)
        compare_with_kernel(explanation);
}

static int policy(const struct arguments *arguments)
{
    static struct explanation explanation;

    if (arguments->given[FLAG_CPU] != NULL && strcasecmp(arguments->given[FLAG_CPU], "list") == 0) {
        arguments_allow(arguments, BIT(FLAG_CPU) | BIT(FLAG_JSON), "policy --cpu list");
        subject_list_names(arguments->given[FLAG_JSON] != NULL);
        return STATUS_OK;
    }
    explain(&explanation, arguments);
    fputs(explanation.decision.ignored, stderr);
    if (explanation.passed_over[0] != '\0')
        fprintf(stderr, "Passing over what the policy does not read: %s\n",
                explanation.passed_over);
    if (arguments->given[FLAG_JSON] != NULL)
        json_print(explanation_json(&explanation));
    else
        explanation_print(&explanation);
    return STATUS_OK;
}

const struct command policy_command = {
    .name = "policy",
    .usage = "[OPTIONS]",
    .summary = "Print Linux's VMSCAPE status for this machine or another CPU, and why",
    .flags =
        BIT(FLAG_APPEND) | BIT(FLAG_CPU) | BIT(FLAG_CPUID) | BIT(FLAG_JSON) | BIT(FLAG_PROFILE),
    .takes_kernel_options = true,
    .run = policy,
};
