/*
 * Observed evidence: did the selected flush run, on the same CPU, between guest code and ring 3?
 * The checker reads what was executed and knows nothing about predictors.
 */
#ifndef LAB_ANALYSIS_CHECKER_H
#define LAB_ANALYSIS_CHECKER_H

#include "lab/analysis/range.h"
#include "lab/trace/event.h"

#define CHECK_MESSAGE_SIZE 192

/* One scenario, summed over its CPUs. */
struct check {
    uint64_t guest_instructions;
    uint64_t vm_exits;
    uint64_t ring3_entries;
    uint64_t ring3_entries_after_guest; /* flushes + violations, unless the defence is none */
    uint64_t flushes;                   /* entries for which the selected flush had been run */
    uint64_t violations;                /* entries for which it was still owed */
    uint64_t guest_changes;             /* times that a CPU turned to another guest */
    uint64_t other_violations;          /* of the rules in host_rules.h */

    /* Spare: run when none of its kind was owed, or followed by guest code and not by ring 3. */
    uint64_t spare_clears;
    uint64_t spare_ibpbs; /* no fault of the hypervisor's, since a guest may ask for one */

    struct range clear_branches; /* taken in each complete run through the BHB sequence */
    char first_violation[CHECK_MESSAGE_SIZE]; /* or "" */
};

/* The first that applies. */
enum check_outcome {
    CHECK_VIOLATED, /* ring 3 followed guest code without the flush, or another rule broke */
    CHECK_NO_GUEST, /* no guest instruction ran, so the scenario proves nothing */
    CHECK_WASTEFUL, /* safe, but there were spare BHB clears */
    CHECK_PASSED,
};

enum check_outcome check_outcome(const struct check *check);

/* What happened inside the BHB sequence. */
struct clear_counts {
    uint64_t branches, calls, returns;
};

enum clear_progress {
    CLEAR_NOT_ENTERED,
    CLEAR_RUNNING,
    CLEAR_FINISHED,
};

struct checker_cpu {
    enum mode mode;
    bool guest_ran;               /* since this CPU was last in ring 3 */
    bool flushed;                 /* the selected flush has run since that guest code */
    enum clear_progress progress; /* of the latest run through the BHB sequence */
    struct clear_counts clear;
};

/* For the rules in host_rules.h. */
struct host_state {
    bool unguarded; /* IBRS has not been written since less privileged code ran, or is dropped */
    bool trained;   /* a guest or its VMM has run since the last IBPB */
    bool has_left;  /* one has run at all */
    bool changing;  /* the address space has changed since the last one ran */
};

struct checker {
    struct scenario scenario;
    struct clear_counts needed;
    struct host_state hosts[TRACE_MAX_CPUS];
    struct check check;
    struct checker_cpu cpus[TRACE_MAX_CPUS];
};

void checker_start(struct checker *checker, const struct scenario *scenario);
void checker_add(struct checker *checker, const struct event *event);

#endif
