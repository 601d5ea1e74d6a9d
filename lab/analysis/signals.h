/* What an event means for the checker's rules. This is all that they see of a trace. */
#ifndef LAB_ANALYSIS_SIGNALS_H
#define LAB_ANALYSIS_SIGNALS_H

#include "lab/analysis/nest.h"

enum signal {
    /* The CPU leaves the hypervisor. */
    SIGNAL_GUEST = 1 << 0,
    SIGNAL_VMM = 1 << 1,
    SIGNAL_NAMED_GUEST = 1 << 2, /* the trace says which guest this is */
    SIGNAL_OTHER_GUEST = 1 << 3, /* and it is not the one that ran here last */

    /* The rest are what privileged code does. First, the branches that a guest could steer. */
    SIGNAL_RETURN = 1 << 4,
    SIGNAL_INDIRECT = 1 << 5,

    SIGNAL_BARRIER = 1 << 6, /* the selected one, or a stronger one */
    SIGNAL_REFUSED_WRITE =
        1 << 7, /* to PRED_CMD or SPEC_CTRL, for which this CPU would raise #GP */
    SIGNAL_IBRS_SET = 1 << 8,
    SIGNAL_IBRS_DROPPED = 1 << 9,

    SIGNAL_CLEAR_BRANCH = 1 << 10, /* one of those inside the BHB sequence */
    SIGNAL_CLEAR_ENDED = 1 << 11,  /* that sequence has been left, whatever it did */
    SIGNAL_WHOLE_CLEAR = 1 << 12,  /* it has done all that the defence needs */
    SIGNAL_FENCE = 1 << 13,        /* LFENCE, or a serialising instruction */

    SIGNAL_FIRMWARE_RETURN = 1 << 14,
    SIGNAL_DSB = 1 << 15,
    SIGNAL_ISB = 1 << 16,
    SIGNAL_CLRBHB = 1 << 17,
    SIGNAL_WORKAROUND_CALL = 1 << 18,
    SIGNAL_MMU_OFF = 1 << 19,
    SIGNAL_MMU_ON = 1 << 20,

    SIGNAL_STIBP_SET = 1 << 21,
    SIGNAL_STIBP_DROPPED = 1 << 22,
};

#define SIGNALS_STEERABLE (SIGNAL_RETURN | SIGNAL_INDIRECT)

/* A trace holds these only if its scenario is SCENARIO_DETAILED. */
#define SIGNALS_OF_DETAIL (SIGNAL_FENCE | SIGNAL_DSB | SIGNAL_ISB | SIGNAL_MMU_ON)

/* What must be remembered of one CPU to read its events. All zeros is the start. */
struct signal_source {
    enum mode mode;
    uint64_t named_guest, last_guest; /* 0 for none */
    struct clear_run clear;           /* the latest since guest code */
    struct nest nest;
};

/* Returns a set of enum signal. */
uint32_t signals_of(struct signal_source *source, const struct scenario *scenario,
                    const struct event *event);

/* Whether that run does all that one of x86's clears must. */
bool clear_is_enough(const struct clear_run *run, enum defence defence);

/* Says why that run is no whole clear. */
void explain_clear(char *text, size_t size, const struct clear_run *run,
                   const struct scenario *scenario);

#endif
