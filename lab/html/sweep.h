/* The plot's runs: history training against clears of several lengths. */
#ifndef LAB_HTML_SWEEP_H
#define LAB_HTML_SWEEP_H

#include "lab/arguments/arguments.h"
#include "lab/engine/job.h"
#include "lab/report/report.h"

/* Adds the profile's runs to the job, and returns how many they are. */
size_t sweep_add(struct job *job, const struct cpu_profile *profile,
                 const struct arguments *arguments);

/* Takes the last `count` scenarios out of a report, unless the checker objects to one of them. */
void sweep_hide(struct report *report, size_t count);

#endif
