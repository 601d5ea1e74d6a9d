/* For guests whose checks hold only on Airlock's virtual CPU. */
#ifndef TESTS_GUESTS_SUPPORT_AIRLOCK_H
#define TESTS_GUESTS_SUPPORT_AIRLOCK_H

#include "lib/string.h"
#include "tests/guests/support/check.h"
#include "tests/guests/support/cpu.h"

static inline void check_running_on_airlock(void)
{
    struct cpuid leaf = cpuid(LEAF_HYPERVISOR, 0);
    const uint32_t signature[] = {leaf.ebx, leaf.ecx, leaf.edx};

    check("running on Airlock", memcmp(signature, "AirlockAirlk", sizeof(signature)) == 0, true);
}

/*
 * SVM leaves some checks to the CPU, and QEMU's emulated one gets them wrong: it accepts addresses
 * that are not canonical, and answers a bad CR0 with a failed VM entry instead of #GP.
 */
static inline bool cpu_is_qemu_tcg(void)
{
    struct cpuid brand = cpuid(CPUID_EXTENDED + 2, 0);
    return memcmp(&brand, "QEMU TCG", strlen("QEMU TCG")) == 0;
}

/* Bochs copies a real processor's CPUID, so the test has to say that this is its SVM. */
static inline bool cpu_is_bochs_svm(const char *cmdline)
{
    return option_is(cmdline, "engine", "bochs-svm");
}

#endif
