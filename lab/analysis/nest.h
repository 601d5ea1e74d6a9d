/*
 * Finds a BHB clear in code whose addresses are unknown. Every published one has the same shape: a
 * call to a block that calls on from one place, again and again, before any call returns. Between
 * its branches lie a few instructions at most, and none of the branches is indirect.
 */
#ifndef LAB_ANALYSIS_NEST_H
#define LAB_ANALYSIS_NEST_H

#include "lab/trace/event.h"

/*
 * A CPU may replay a loop without recording its branches. No source says from which length on, so
 * the limit is ours: a clear's inner loop may have over twice the 7 turns of Intel's long one.
 */
#define FLAT_LOOP_TURNS    16
#define FLAT_LOOP_BRANCHES (UINT64_C(2) * FLAT_LOOP_TURNS)

/* One run through a BHB sequence. */
struct clear_run {
    enum {
        CLEAR_NOT_ENTERED,
        CLEAR_RUNNING,
        CLEAR_FINISHED
    } progress;
    uint64_t branches, calls, returns;
    uint64_t depth, deepest; /* of its calls */
    uint64_t flat, flattest; /* branches in a row with no call or return */
};

void clear_count(struct clear_run *run, enum branch_kind kind);

/* All zeros is the start. */
struct nest {
    uint64_t site;          /* of the latest call, or 0 after anything that no nest has */
    struct clear_run inner; /* counted from the first call there */
    struct clear_run outer; /* and from the call before that, which opens a nest */
};

enum nest_step {
    NEST_OUTSIDE,
    NEST_INSIDE,
    NEST_LEFT, /* `run` is complete */
};

/* For each branch of ring 0. `run` is the latest nest that was recognised. */
enum nest_step nest_follow(struct nest *nest, struct clear_run *run, const struct event *event);

#endif
