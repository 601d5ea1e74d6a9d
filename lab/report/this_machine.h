/* The end of the demo: what this CPU measures, beside what the model says of the nearest profile.
 */
#ifndef LAB_REPORT_THIS_MACHINE_H
#define LAB_REPORT_THIS_MACHINE_H

#include "lab/report/report.h"

struct comparison {
    const struct cpu_profile *profile; /* the nearest, or a profile file that is based on it */
    const char *agreement;             /* "agree", "differ" or "undecided" */
    char *summary;                     /* in sentences; the caller frees it */
};

/* Both need `report->this_machine`. */
struct comparison report_compare(const struct report *report);
void report_print_this_machine(const struct report *report);

#endif
