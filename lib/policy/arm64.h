/* The arm64 half of the policy. */
#ifndef LIB_POLICY_ARM64_H
#define LIB_POLICY_ARM64_H

#include "lib/policy/options.h"

/* What Linux's tables say about a core. */
struct arm64_core {
    const char *name; /* NULL if they do not list it */
    uint32_t midr;    /* of its first revision */
    bool v2_safe, bhb_safe;
    uint32_t loops; /* 0 if no loop is known to clear its history */
    bool has_bse;
};

#define ARM64_MOST_LOOPS 132
#define CSV2_WITH_BHB    3 /* any other value but 0 speaks of Spectre v2 alone */

/* MIDR_EL1: implementer 31:24, variant (the r in r0p3) 23:20, part 15:4, revision 3:0. */
#define MIDR_MODEL(midr)   ((midr)&0xff00fff0U)
#define MIDR_VARIANT(midr) ((midr) >> 20 & 0xf)

#define MIDR_CORTEX_A57 0x410fd070
#define MIDR_CORTEX_A72 0x410fd080
#define MIDR_CORTEX_A73 0x410fd090
#define MIDR_CORTEX_A75 0x410fd0a0

extern const struct arm64_core arm64_cores[];
extern const size_t arm64_core_count;

struct arm64_core arm64_core_of(uint32_t midr);

/* A profile stands in for the `real` CPU, but cannot supply a call that its firmware lacks. */
void arm64_decide(struct decision *decision, const struct cpu_facts *real,
                  const struct policy_options *options);

#endif
