#include "lab/report/kernel.h"

#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>

/* The words of a kernel's command line that the policy understands, each after a space. */
static char *options_in(const struct cpu_facts *facts, const char *cmdline)
{
    char *words = must_format("%s", cmdline != NULL ? cmdline : "");
    char *options = must_format("%s", "");

    /* What follows "--" is for init. Linux knows nothing of our own profile= and flush=. */
    for (char *rest = words, *word; (word = strsep(&rest, " ")) && strcmp(word, "--") != 0;) {
        struct decision trial;
        if (word[0] == '\0' || !policy_decide(&trial, facts, word) || trial.ignored[0] != '\0' ||
            trial.overridden || trial.profile != NULL)
            continue;
        char *longer = must_format("%s %s", options, word);
        free(options);
        options = longer;
    }
    free(words);
    return options;
}

/* `alike` is the decision under the kernel's own options. */
static const char *likely_cause(const struct decision *alike, const char *options,
                                const char *status)
{
    if (strstr(options, "mitigations=off") != NULL && strcmp(status, "Vulnerable") == 0)
        return "In a kernel without attack vectors, such as 6.12, mitigations=off wins over every "
               "other option.";
    if (alike->defences.flush == DEFENCE_BHB_LONG && strstr(status, "IBPB before exit") != NULL)
        return "A kernel without the patches that add the BHB clear uses IBPB here, which also "
               "protects the VMM.";
    if (alike->defences.rsb_step == RSB_STEP_IBPB && strstr(status, "IBPB before exit") != NULL)
        return "An older kernel has other rules for an IBPB on every VM exit. Its flush also "
               "protects the VMM.";
    if (alike->defences.flush != DEFENCE_NONE && strcmp(status, "Vulnerable") == 0)
        return "The kernel may have been built without CONFIG_MITIGATION_VMSCAPE.";
    if (strcmp(status, "Not affected") == 0 || strcmp(alike->status, "Not affected") == 0)
        return "The kernel's table of affected CPUs may be older or newer than Airlock's.";
    return "Airlock cannot tell why. The kernel's answer is the one in force on this machine.";
}

char *kernel_compare(const struct cpu_facts *facts, const struct decision *ours, const char *status,
                     const char *cmdline)
{
    if (status == NULL)
        return must_format("Nothing to compare: the kernel is older than the VMSCAPE fix of "
                           "September 2025, and so lacks this defence, or /sys is hidden.");
    if (strcmp(status, ours->status) == 0)
        return must_format("The two agree.");

    struct decision alike;
    char *options = options_in(facts, cmdline);
    char *text = NULL;

    policy_decide(&alike, facts, options);
    if (strcmp(status, alike.status) != 0)
        text = must_format("The two differ. %s", likely_cause(&alike, options, status));
    else if (options[0] != '\0')
        text = must_format("The two differ by their options. With the kernel's (%s) they agree.",
                           options + 1);
    else
        text = must_format("The two differ by their options. Without --append they agree.");
    free(options);
    return text;
}
