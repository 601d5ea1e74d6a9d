/* What the model takes each CPU's indirect branch predictor to be. */
#ifndef LAB_ANALYSIS_PROFILES_H
#define LAB_ANALYSIS_PROFILES_H

#include "lib/policy/policy.h"

#define HISTORY_MAX_DEPTH 1024
#define FOOTPRINT_BITS    16

/* A set of profiles has bit i set for cpu_profiles[i]. */
#define ALL_PROFILES ((1U << CPU_PROFILE_COUNT) - 1)
#define X86_PROFILES ((1U << X86_PROFILE_COUNT) - 1)

static inline uint32_t profiles_of(enum architecture architecture)
{
    return architecture == ARCHITECTURE_X86 ? X86_PROFILES : ALL_PROFILES & ~X86_PROFILES;
}

/* One bit of a branch's footprint is the XOR of the address bits in these two masks. */
struct footprint_bit {
    uint32_t branch; /* of the branch's last byte */
    uint8_t target;
};

struct predictor_profile {
    const struct footprint_bit *footprint; /* FOOTPRINT_BITS of them, from bit 0 upwards */
    uint32_t depth;                        /* taken branches that the history remembers */
    uint32_t address_bits;                 /* low bits of a branch's address that a lookup uses */
    bool tags_privilege;                   /* user and supervisor do not share targets */
    bool tags_guest;                       /* guest and host do not share targets */
    bool history_assumed;                  /* depth and footprint are not published, but borrowed */
    bool filters_history;     /* an indirect branch enters it only after showing two targets */
    bool mmu_off_invalidates; /* turning off the MMU of EL3 empties every table */
    const char *own_name;     /* NULL, unless a profile file has taken this row's place */
};

/*
 * In the order of cpu_profiles, which has their names. Only a profile file changes a row: that of
 * the CPU whose exit path it borrows, and before any trace is read.
 */
extern struct predictor_profile predictor_profiles[CPU_PROFILE_COUNT];

/* What to call the predictor that is modelled for this CPU. */
const char *profile_name(const struct cpu_profile *cpu);

#endif
