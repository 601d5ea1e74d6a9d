/* Why the running kernel may answer otherwise than the policy. */
#include "lab/report/kernel.h"

#include "lib/policy/profiles.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define IBPB      "Mitigation: IBPB before exit to userspace"
#define SKYLAKE   (&cpu_profiles[0].facts)
#define ALDERLAKE (&cpu_profiles[2].facts)

static void assert_says(const struct cpu_facts *facts, const char *append, const char *status,
                        const char *cmdline, const char *part)
{
    struct decision ours;

    assert_true(policy_decide(&ours, facts, append));
    char *text = kernel_compare(facts, &ours, status, cmdline);
    assert_contains(text, part);
    free(text);
}

TEST(the_same_status_agrees)
{
    assert_says(SKYLAKE, "", IBPB, NULL, "The two agree.");
}

TEST(a_kernel_without_the_file_is_not_called_safe)
{
    assert_says(SKYLAKE, "", NULL, "quiet", "lacks this defence");
}

TEST(options_explain_a_difference)
{
    assert_says(SKYLAKE, "", "Vulnerable", "root=/dev/sda1  vmscape=off quiet",
                "With the kernel's (vmscape=off) they agree.");
    assert_says(SKYLAKE, "vmscape=off", IBPB, "quiet", "Without --append they agree.");
}

TEST(words_that_the_kernel_does_not_obey_explain_nothing)
{
    assert_says(SKYLAKE, "", "Vulnerable", "quiet -- vmscape=off", "CONFIG_MITIGATION_VMSCAPE");
    assert_says(SKYLAKE, "", "Vulnerable", "profile=2 flush=none", "CONFIG_MITIGATION_VMSCAPE");
}

TEST(other_causes)
{
    assert_says(ALDERLAKE, "", IBPB, "", "without the patches that add the BHB clear");
    assert_says(ALDERLAKE, "", "Not affected", "", "table of affected CPUs");
    assert_says(&cpu_profiles[3].facts, "retbleed=force,ibpb", IBPB, "retbleed=force,ibpb",
                "older kernel");
    assert_says(SKYLAKE, "", "Vulnerable", "mitigations=off vmscape=ibpb", "wins over every");
    assert_says(SKYLAKE, "", "Mitigation: something new", "", "cannot tell why");
}
