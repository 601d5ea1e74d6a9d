/* The table of defences: one row for each value of enum defence. */
#ifndef LIB_POLICY_DEFENCES_H
#define LIB_POLICY_DEFENCES_H

#include "abi/defence.h"
#include "lib/base.h"

enum architecture {
    ARCHITECTURE_X86,
    ARCHITECTURE_ARM64,
    ARCHITECTURE_COUNT,
};

extern const char *const architecture_names[ARCHITECTURE_COUNT];

/* Sets of architectures. */
#define ON_X86   BIT(ARCHITECTURE_X86)
#define ON_ARM64 BIT(ARCHITECTURE_ARM64)

struct defence_kind {
    const char *name;   /* for flush=, traces and reports */
    const char *status; /* x86: what Linux's file says while it is in force */
    uint8_t architectures;
    uint8_t bhb_outer, bhb_inner; /* x86: its counts, if it is a BHB clear */
    bool not_compared;            /* no emulated CPU has it, so demo and benchmark leave it out */
};

extern const struct defence_kind defence_kinds[DEFENCE_COUNT];

/* The taken branches of a BHB clear with these counts, without the call to it and the return. */
static inline uint32_t bhb_branches(uint32_t outer, uint32_t inner)
{
    return 2 * outer * (inner + 1) + 2;
}

static inline bool defence_exists_on(size_t defence, enum architecture architecture)
{
    return defence_kinds[defence].architectures & BIT(architecture);
}

/* Whether it has a column in that architecture's demo, measurement and benchmark. */
static inline bool defence_is_compared(size_t defence, enum architecture architecture)
{
    return defence_exists_on(defence, architecture) && !defence_kinds[defence].not_compared;
}

#endif
