/* The arm64 half of the policy. */
#ifndef LIB_POLICY_ARM64_H
#define LIB_POLICY_ARM64_H

#include "lib/policy/options.h"

/* What Linux's tables say about a core. */
struct arm64_core {
    bool v2_safe, bhb_safe;
    uint32_t loops; /* 0 if no loop is known to clear its history */
    bool has_bse;
};

#define ARM64_MOST_LOOPS 132
#define CSV2_WITH_BHB    3 /* any other value but 0 speaks of Spectre v2 alone */

struct arm64_core arm64_core_of(uint32_t midr);

/* A profile stands in for the `real` CPU, but cannot supply a call that its firmware lacks. */
void arm64_decide(struct decision *decision, const struct cpu_facts *real,
                  const struct policy_options *options);

#endif
