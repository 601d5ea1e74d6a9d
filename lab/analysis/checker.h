/*
 * Observed evidence: were the rules of rules.c kept, on each CPU? The checker reads what was
 * executed. It knows nothing about predictors, nor about whose hypervisor ran.
 */
#ifndef LAB_ANALYSIS_CHECKER_H
#define LAB_ANALYSIS_CHECKER_H

#include "lab/analysis/range.h"
#include "lab/analysis/rules.h"

#define CHECK_MESSAGE_SIZE 192

/* One scenario, summed over its CPUs. */
struct check {
    uint64_t guest_instructions;
    uint64_t vm_exits;
    uint64_t ring3_entries;
    uint64_t ring3_entries_after_guest;
    uint64_t crossings;     /* where a defence could stand: those entries, and arm64's exits */
    uint64_t guest_changes; /* times that a CPU turned to another guest */

    /* How often each rule came due, and was paid or not. Indexed like `rules`. */
    struct rule_count {
        bool in_force;
        uint64_t kept, broken;
    } rules[MAX_RULES];
    uint64_t flushes, violations; /* the same, for the scenario's defence */
    uint64_t other_violations;

    /* Spare: run when none of its kind was owed, or undone by guest code before it came due. */
    uint64_t spare_clears;
    uint64_t spare_ibpbs; /* no fault of the hypervisor's, since a guest may ask for one */
    bool may_waste;       /* the hypervisor does not promise to have no spare clears */

    struct range clear_branches; /* taken in each complete run through the BHB sequence */
    char first_violation[CHECK_MESSAGE_SIZE]; /* or "" */
};

/* The first that applies. */
enum check_outcome {
    CHECK_VIOLATED,         /* a rule broke, or the status names a defence that is not in force */
    CHECK_NO_GUEST,         /* no guest instruction ran, so the scenario proves nothing */
    CHECK_WASTEFUL,         /* safe, but there were spare BHB clears */
    CHECK_NEVER_DUE,        /* a guest ran, but what the defence protects never followed it */
    CHECK_NOTHING_SELECTED, /* no rule protects the VMM, and the others were kept */
    CHECK_PASSED,
};

enum check_outcome check_outcome(const struct check *check);

/* As reports have it: passed, failed, nothing-selected or nothing-to-check. */
const char *check_outcome_name(const struct check *check);

/* NULL if the checker is content, else its objection. */
const char *check_objection(const struct check *check);

struct debt {
    enum {
        DEBT_NONE,
        DEBT_OWED,
        DEBT_PAID
    } state;
    uint8_t step; /* the next one, while it is owed */
};

struct checker {
    struct scenario scenario;
    struct check check;
    struct checker_cpu {
        struct signal_source source;
        bool guest_ran; /* since this CPU was last in ring 3 */
        struct debt debts[MAX_RULES];
    } cpus[TRACE_MAX_CPUS];
};

void checker_start(struct checker *checker, const struct scenario *scenario);
void checker_add(struct checker *checker, const struct event *event);

#endif
