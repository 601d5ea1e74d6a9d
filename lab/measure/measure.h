/* Measuring a real processor: what the commands call. docs/measuring.md gives the method. */
#ifndef LAB_MEASURE_MEASURE_H
#define LAB_MEASURE_MEASURE_H

#include "lab/engine/job.h"

/*
 * Adds the untrained control, and each training under each defence. `options` are the user's boot
 * options. The job must not be traced, and its boot must be judged as a whole.
 */
void measure_add_scenarios(struct job *job, const char *options);

/* The same scenarios with few rounds: for an emulator, where they only exercise the code. */
void measure_add_brief_scenarios(struct job *job, const char *options);

/* Runs the instrument inside this process and prints the result. Returns the exit status. */
int measure_native(bool json);

#endif
