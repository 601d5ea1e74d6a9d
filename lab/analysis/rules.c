#include "lab/analysis/rules.h"

#define TOO_SOON "{what} followed guest code on CPU {cpu}: {missing}"

const struct rule rules[] = {
    {
        .name = "IBPB for the VMM",
        .role = ROLE_DEFENCE,
        .defences = BIT(DEFENCE_IBPB),
        .claim = SCENARIO_CLAIMS_IBPB,
        .owed_after = SIGNAL_GUEST,
        .paid_by = {{SIGNAL_BARRIER, "no IBPB was issued"}},
        .due_before = SIGNAL_VMM,
        .objection = TOO_SOON,
    },
    {
        .name = "BHB clear for the VMM",
        .role = ROLE_DEFENCE,
        .defences = BIT(DEFENCE_BHB_SHORT) | BIT(DEFENCE_BHB_LONG),
        .claim = SCENARIO_CLAIMS_CLEAR,
        .owed_after = SIGNAL_GUEST,
        .paid_by = {{SIGNAL_WHOLE_CLEAR, NULL}},
        .due_before = SIGNAL_VMM,
        .objection = TOO_SOON,
    },
    {
        .name = "IBPB on VM exit",
        .role = ROLE_GUARD,
        .flags = SCENARIO_EXIT_BARRIER,
        .claim = SCENARIO_CLAIMS_EXIT_BARRIER,
        .owed_after = SIGNAL_GUEST,
        .paid_by = {{SIGNAL_BARRIER, "no IBPB was issued on the VM exit"}},
        .due_before = SIGNALS_STEERABLE | SIGNAL_VMM,
        .objection = TOO_SOON,
    },
    {
        .name = "fence after a clear",
        .defences = BIT(DEFENCE_BHB_SHORT) | BIT(DEFENCE_BHB_LONG),
        .flags = SCENARIO_DETAILED,
        .owed_after = SIGNAL_CLEAR_BRANCH,
        .paid_by = {{SIGNAL_FENCE | SIGNAL_VMM | SIGNAL_GUEST, "no LFENCE"}},
        .due_before = SIGNAL_INDIRECT,
        .objection =
            "ring 0 took {what} at {at} on CPU {cpu} after a BHB clear, with {missing} between",
    },
    {
        .name = "legacy IBRS",
        .flags = SCENARIO_LEGACY_IBRS,
        .claim = SCENARIO_CLAIMS_LEGACY_IBRS,
        .owed_after = SIGNAL_GUEST | SIGNAL_VMM | SIGNAL_IBRS_DROPPED,
        .paid_by = {{SIGNAL_IBRS_SET, "legacy IBRS dropped"}},
        .due_before = SIGNALS_STEERABLE,
        .objection = "ring 0 took {what} at {at} on CPU {cpu} with {missing}",
    },
    {
        .name = "STIBP",
        .flags = SCENARIO_STIBP,
        .owed_after = SIGNAL_STIBP_DROPPED,
        .paid_by = {{SIGNAL_STIBP_SET, "STIBP dropped"}},
        .due_before = SIGNAL_GUEST | SIGNAL_VMM,
        .objection = "CPU {cpu} ran a guest or its VMM with {missing}",
    },
    {
        .name = "change of guest",
        .flags = SCENARIO_GUEST_BARRIER,
        .claim = SCENARIO_CLAIMS_GUEST_BARRIER,
        .owed_after = SIGNAL_NAMED_GUEST,
        .paid_by = {{SIGNAL_BARRIER, "an IBPB"}},
        .due_before = SIGNAL_OTHER_GUEST,
        .objection = "CPU {cpu} turned to another guest without {missing}",
    },
    {
        .name = "loop on entry",
        .role = ROLE_DEFENCE,
        .defences = BIT(DEFENCE_LOOP),
        .claim = SCENARIO_CLAIMS_ENTRY,
        .owed_after = SIGNAL_GUEST,
        .paid_by = {{SIGNAL_WHOLE_CLEAR, NULL},
                    {SIGNAL_DSB, "no DSB followed the loop"},
                    {SIGNAL_ISB, "no ISB followed the loop's DSB"}},
        .due_before = SIGNALS_STEERABLE | SIGNAL_VMM,
        .objection = TOO_SOON,
    },
    {
        .name = "CLRBHB on entry",
        .role = ROLE_DEFENCE,
        .defences = BIT(DEFENCE_CLRBHB),
        .claim = SCENARIO_CLAIMS_ENTRY,
        .owed_after = SIGNAL_GUEST,
        .paid_by = {{SIGNAL_CLRBHB, "CLRBHB did not run"}, {SIGNAL_ISB, "no ISB followed CLRBHB"}},
        .due_before = SIGNALS_STEERABLE | SIGNAL_VMM,
        .objection = TOO_SOON,
    },
    {
        .name = "firmware's toggle on entry",
        .role = ROLE_DEFENCE,
        .defences = BIT(DEFENCE_FIRMWARE),
        .claim = SCENARIO_CLAIMS_ENTRY,
        .owed_after = SIGNAL_GUEST,
        .paid_by = {{SIGNAL_WORKAROUND_CALL, "no workaround call was made"},
                    {SIGNAL_MMU_OFF, "the firmware did not turn its MMU off"},
                    {SIGNAL_ISB, "the firmware ran no ISB while its MMU was off"},
                    {SIGNAL_MMU_ON, "the firmware left its MMU off"}},
        .due_before = SIGNALS_STEERABLE | SIGNAL_VMM,
        .objection = TOO_SOON,
    },
    {
        .name = "firmware's MMU on again",
        .defences = BIT(DEFENCE_FIRMWARE),
        .flags = SCENARIO_DETAILED,
        .owed_after = SIGNAL_MMU_OFF,
        .paid_by = {{SIGNAL_MMU_ON, "the firmware left its MMU off"}},
        .due_before = SIGNAL_FIRMWARE_RETURN,
        .objection = "a call returned to EL2 on CPU {cpu}: {missing}",
    },
};

const size_t rule_count = COUNT_OF(rules);
_Static_assert(COUNT_OF(rules) <= MAX_RULES, "raise MAX_RULES");

bool rule_is_in_force(const struct rule *rule, const struct scenario *scenario)
{
    return (rule->defences == 0 || (rule->defences & BIT(scenario->defence))) &&
           (scenario->flags & rule->flags) == rule->flags;
}
