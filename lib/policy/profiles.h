/* The table of CPUs: what the policy, the checker, the model and the reports know of each. */
#ifndef LIB_POLICY_PROFILES_H
#define LIB_POLICY_PROFILES_H

#include "lib/formats/text.h"
#include "lib/policy/policy.h"
#include "lib/policy/trainings.h"

#define HISTORY_MAX_DEPTH 1024
#define FOOTPRINT_BITS    16

/* One bit of a branch's footprint is the XOR of the address bits in these two masks. */
struct footprint_bit {
    uint32_t branch; /* of the branch's last byte */
    uint8_t target;
};

#define ASSUMED NULL /* in place of a source */

/* What the model takes a CPU's indirect branch predictor to be. */
struct predictor_profile {
    uint32_t depth;                        /* taken branches that the history remembers, at most */
    uint32_t least_depth;                  /* if only bounds are known, the lower one; else 0 */
    uint32_t address_bits;                 /* low bits of a branch's address that a lookup uses */
    const struct footprint_bit *footprint; /* FOOTPRINT_BITS of them, from bit 0 upwards */
    bool tags_privilege;                   /* user and supervisor do not share targets */
    bool tags_guest;                       /* guest and host do not share targets */
    bool siblings_share;                   /* the two threads of a core use each other's targets */
    bool records_loops;                    /* known to, even a long loop that has no call in it */
    bool filters_history;     /* an indirect branch enters it only after showing two targets */
    bool mmu_off_invalidates; /* turning off the MMU of EL3 empties every table */
    struct {
        const char *depth, *address_bits, *footprint, *tags, *siblings, *loops;
    } sources;
};

/*
 * The defences under which a paper, a vendor, a kernel maintainer or a measurement says that a
 * training works or fails, with a BIT() for each. No verdict is taken from it: the demo holds its
 * verdicts against it afterwards.
 */
struct published {
    uint32_t steered, blocked;
    uint32_t blocked_with_stibp;
};

struct cpu_profile {
    const char *name;
    const struct cpu_profile *base; /* of a profile file's row; NULL in the table */
    struct cpu_facts facts;
    uint32_t published_loops; /* arm64: Arm's count, which the checker holds the policy's against */
    struct predictor_profile predictor;
    struct published published[LAB_TRAINING_COUNT];
};

extern const struct cpu_profile cpu_profiles[];
extern const size_t cpu_profile_count;

#define PROFILE_NAMES NAMES(cpu_profiles, cpu_profile_count)

/* In any letter case. NULL if the table has no such row. */
const struct cpu_profile *profile_named(struct text name);

/* The x86 row whose cores are most like that CPU's. */
const struct cpu_profile *profile_nearest(const struct cpu_facts *facts);

/* The row of the table that the hypervisor boots as, and that the policy answers for. */
static inline const struct cpu_profile *profile_base(const struct cpu_profile *profile)
{
    return profile->base != NULL ? profile->base : profile;
}

#endif
