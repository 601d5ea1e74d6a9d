/*
 * The table of rules. Each is a debt of one CPU: some signals make it owed, a few steps pay it, and
 * it must be paid before others. checker.c keeps the accounts, and knows no rule by name.
 */
#ifndef LAB_ANALYSIS_RULES_H
#define LAB_ANALYSIS_RULES_H

#include "lab/analysis/signals.h"

#define MAX_RULES 16
#define MAX_STEPS 4

enum rule_role {
    ROLE_SIDE,    /* it can fail a run, but keeping it protects no VMM */
    ROLE_GUARD,   /* it protects the VMM from the guest */
    ROLE_DEFENCE, /* and is the scenario's defence, whose payments are reported as flushes */
};

struct rule {
    const char *name;
    enum rule_role role;

    /* It is in force under one of these defences, or any if none, and with all these flags. */
    uint32_t defences, flags;
    uint32_t claim; /* the flag by which the log or the options say that it is in force */

    /* Sets of enum signal; any one of a set will do. The steps come in order. */
    uint32_t owed_after, due_before;
    struct step {
        uint32_t signals;
        const char *missing; /* NULL for a clear, which explains itself */
    } paid_by[MAX_STEPS];

    /* With {what} came too soon, {at} which address, on which {cpu}, and the {missing} step. */
    const char *objection;
};

extern const struct rule rules[];
extern const size_t rule_count;

bool rule_is_in_force(const struct rule *rule, const struct scenario *scenario);

#endif
