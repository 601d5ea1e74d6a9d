#include "lab/commands/commands.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"
#include "lab/system/this_cpu.h"

#include <stdio.h>

static const char *const rsb_steps[] = {
    [RSB_STEP_NONE] = "nothing",
    [RSB_STEP_ONE_CALL] = "one call, against PBRSB",
    [RSB_STEP_FILL] = "a fill of 32 calls",
    [RSB_STEP_IBPB] = "IBPB",
};

static int policy(const struct arguments *arguments)
{
    struct cpu_facts facts = this_cpu_facts();
    struct decision decision;
    const char *options = arguments->options;

    if (arguments->profile != NULL)
        options = must_format("%s profile=%s", options, arguments->profile->name);
    if (!policy_decide(&decision, &facts, options))
        fail(STATUS_BAD_CALL, "%s", decision.error);
    fputs(decision.ignored, stderr);

    puts(decision.status);
    print_wrapped(0, decision.reason);
    if (decision.smt_warning != NULL)
        puts(decision.smt_warning);
    if (decision.profile != NULL)
        printf("\nCPU:                   the profile %s\n", decision.profile->name);
    else
        printf("\nCPU:                   this machine's (%s, signature 0x%x)\n", facts.vendor,
               facts.leaf1_eax);
    printf("Flush before ring 3:   %s\n", defence_names[decision.defence]);
    printf("RSB step on each exit: %s\n", rsb_steps[decision.rsb_step]);
    return STATUS_OK;
}

const struct command policy_command = {
    .name = "policy",
    .usage = "[OPTIONS]",
    .summary = "Print Linux's VMSCAPE status for this machine or a profile, and why",
    .flags = BIT(FLAG_APPEND) | BIT(FLAG_PROFILE),
    .run = policy,
};
