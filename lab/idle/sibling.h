/* Observed: what CPU 1 did while CPU 0 ran the packet loop. */
#ifndef LAB_IDLE_SIBLING_H
#define LAB_IDLE_SIBLING_H

#include "lab/analysis/checker.h"

/* One scenario. The busy CPU's instructions are its clock. */
struct sibling {
    uint64_t busy;         /* instructions of the loop */
    uint64_t held;         /* of those, while the sibling's SPEC_CTRL had IBRS */
    struct range wake_ups; /* the sibling's instructions from the end of a sleep to ring 3 */
    struct checker checker;

    bool in_loop;
    bool has_ibrs;
    bool waking;
    uint64_t since_sleep;
};

void sibling_start(struct sibling *sibling, const struct scenario *scenario);
void sibling_add(struct sibling *sibling, const struct event *event);

#endif
