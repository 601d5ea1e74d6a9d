/*
 * A scenario from release 0.1.0 is not SCENARIO_DETAILED. This says in today's events what such a
 * trace meant, so that the checker needs to know none of that hypervisor's habits.
 */
#ifndef LAB_ANALYSIS_UPGRADE_H
#define LAB_ANALYSIS_UPGRADE_H

#include "lab/analysis/checker.h"

struct upgrade {
    bool names_guests;
    uint64_t guests[TRACE_MAX_CPUS]; /* a new number at each change */
};

/* In place of checker_start and checker_add, for a trace of any age. */
void upgrade_start(struct upgrade *upgrade, struct checker *checker,
                   const struct scenario *scenario);
void upgrade_add(struct upgrade *upgrade, struct checker *checker, const struct event *event);

#endif
