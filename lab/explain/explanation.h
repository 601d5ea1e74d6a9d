/* All that `airlock policy` says of one CPU under one set of options. */
#ifndef LAB_EXPLAIN_EXPLANATION_H
#define LAB_EXPLAIN_EXPLANATION_H

#include "lab/explain/subject.h"

#include <jansson.h>

#define GAP_MOST_VALUES 4 /* that a missing fact could have */

/* Another answer, which is the right one if an assumption is wrong. */
struct alternative {
    enum gap gap;
    const char *condition; /* such as "without eIBRS" */
    struct decision decision;
};

struct explanation {
    struct subject subject;
    struct decision decision;
    const char *passed_over; /* the words of --append that are not the policy's */
    const char *nesting_note;

    /* Only a gap that matters has a sentence, and alternatives. */
    char assumed[GAP_COUNT][SUBJECT_TEXT_SIZE];
    size_t alternative_count;
    struct alternative alternatives[GAP_COUNT * GAP_MOST_VALUES];

    /* For this machine. The status is NULL if the kernel has none. */
    const char *kernel_status, *kernel_comparison;
};

/* gaps.c. Decides again for each value that a missing fact could have. */
void explanation_weigh_gaps(struct explanation *explanation, const char *options);

/* print.c and json.c */
void explanation_print(const struct explanation *explanation);
json_t *explanation_json(const struct explanation *explanation);

#endif
