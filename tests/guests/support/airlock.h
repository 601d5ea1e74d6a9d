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

#endif
