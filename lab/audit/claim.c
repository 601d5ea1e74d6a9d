#include "lab/audit/claim.h"

#include <string.h>

#define SHORT_CLEAR_DEPTH 66 /* Ice Lake's, the deepest that Intel gives the short clear for */

const char *const audit_verdict_names[AUDIT_VERDICT_COUNT] = {
    [AUDIT_HOLDS] = "holds",
    [AUDIT_DOES_NOT_HOLD] = "does-not-hold",
    [AUDIT_UNMITIGATED] = "unmitigated",
    [AUDIT_NOT_AFFECTED] = "not-affected",
    [AUDIT_INCONCLUSIVE] = "inconclusive",
};

static const struct {
    const char *start;
    struct claim claim;
} statuses[] = {
    {"Not affected", {AUDIT_NOT_AFFECTED, DEFENCE_NONE, 0}},
    {"Vulnerable", {AUDIT_UNMITIGATED, DEFENCE_NONE, 0}},
    {"Mitigation: IBPB before exit", {AUDIT_HOLDS, DEFENCE_IBPB, SCENARIO_CLAIMS_IBPB}},
    {"Mitigation: IBPB on VMEXIT",
     {AUDIT_HOLDS, DEFENCE_IBPB, SCENARIO_EXIT_BARRIER | SCENARIO_CLAIMS_EXIT_BARRIER}},
    {"Mitigation: Clear BHB before exit", {AUDIT_HOLDS, DEFENCE_BHB_LONG, SCENARIO_CLAIMS_CLEAR}},
};

enum defence clear_needed_by(const struct cpu_profile *profile)
{
    bool is_cited = profile->base == NULL &&
                    (profile->published[LAB_TRAINING_HISTORY].blocked & BIT(DEFENCE_BHB_SHORT));

    return is_cited || profile->predictor.depth <= SHORT_CLEAR_DEPTH ? DEFENCE_BHB_SHORT
                                                                     : DEFENCE_BHB_LONG;
}

bool claim_read(struct claim *claim, const char *status, const struct cpu_profile *profile)
{
    *claim = (struct claim){AUDIT_UNMITIGATED, DEFENCE_NONE, 0};
    for (size_t i = 0; status != NULL && i < COUNT_OF(statuses); i++) {
        if (strncmp(status, statuses[i].start, strlen(statuses[i].start)) != 0)
            continue;
        *claim = statuses[i].claim;
        if (profile != NULL && (claim->flags & SCENARIO_CLAIMS_CLEAR))
            claim->defence = clear_needed_by(profile);
        return true;
    }
    return status == NULL;
}

struct scenario claim_scenario(const struct claim *claim, const struct cpu_profile *profile)
{
    return (struct scenario){
        .defence = claim->defence,
        .profile = profile_base(profile),
        .flags = claim->flags | SCENARIO_DETAILED | SCENARIO_MAY_WASTE | SCENARIO_CLEAR_BY_SHAPE,
    };
}
