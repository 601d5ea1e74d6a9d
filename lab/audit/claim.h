/* What a kernel's status string promises, as the checker's rules. */
#ifndef LAB_AUDIT_CLAIM_H
#define LAB_AUDIT_CLAIM_H

#include "lab/trace/event.h"

enum audit_verdict {
    AUDIT_HOLDS,
    AUDIT_DOES_NOT_HOLD,
    AUDIT_UNMITIGATED,
    AUDIT_NOT_AFFECTED,
    AUDIT_INCONCLUSIVE, /* only a measurement can be */
    AUDIT_VERDICT_COUNT,
};

extern const char *const audit_verdict_names[AUDIT_VERDICT_COUNT];

struct claim {
    enum audit_verdict if_true; /* the verdict, unless the evidence contradicts the string */
    enum defence defence;
    uint32_t flags; /* a set of enum scenario_flag */
};

#define CLAIM_UNKNOWN "Airlock does not know what the status \"%s\" promises"

/* `status` is NULL for a kernel that has no such file. False if the string is unknown. */
bool claim_read(struct claim *claim, const char *status, const struct cpu_profile *profile);

/* The short clear if it is made for a history this deep or known to do here, else the long one. */
enum defence clear_needed_by(const struct cpu_profile *profile);

/* The scenario under which a trace of that kernel is checked. */
struct scenario claim_scenario(const struct claim *claim, const struct cpu_profile *profile);

#endif
