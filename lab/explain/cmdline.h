/* Sorts the words of a Linux kernel's command line. */
#ifndef LAB_EXPLAIN_CMDLINE_H
#define LAB_EXPLAIN_CMDLINE_H

#include "lib/policy/policy.h"

/* Each has one space between its words. */
struct cmdline {
    char *options;     /* those that are addressed to the policy */
    char *passed_over; /* and all others */
};

/* A quotation mark that is not closed ends the program. */
struct cmdline cmdline_sort(const char *text, enum architecture architecture);

#endif
