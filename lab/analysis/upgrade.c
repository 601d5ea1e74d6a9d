#include "lab/analysis/upgrade.h"

void upgrade_start(struct upgrade *upgrade, struct checker *checker,
                   const struct scenario *scenario)
{
    struct scenario upgraded = *scenario;
    bool is_old = !(scenario->flags & SCENARIO_DETAILED);
    bool is_airlock =
        scenario->code[PROGRAM_HYPERVISOR] != 0 || (scenario->flags & SCENARIO_GUEST_BARRIER);

    /* It did not say which barrier was selected, so either may have been. */
    upgraded.flags |= is_old ? SCENARIO_SBPB : 0;
    *upgrade = (struct upgrade){.names_guests = is_old && is_airlock};
    checker_start(checker, &upgraded);
}

/* That hypervisor wrote CR3 only to turn to another guest. */
void upgrade_add(struct upgrade *upgrade, struct checker *checker, const struct event *event)
{
    uint64_t *guest = &upgrade->guests[event->cpu];
    bool turns = event->kind == EVENT_OPERATION && event->operation == OPERATION_CR3_WRITE;

    if (upgrade->names_guests && (turns || *guest == 0))
        checker_add(checker,
                    &(struct event){.kind = EVENT_GUEST, .cpu = event->cpu, .guest = ++*guest});
    checker_add(checker, event);
}
