/* Measuring a real processor: what the commands call. docs/measuring.md gives the method. */
#ifndef LAB_MEASURE_MEASURE_H
#define LAB_MEASURE_MEASURE_H

#include "lab/engine/job.h"
#include "lab/report/report.h"

/*
 * Adds the untrained control, and each training under each defence. `options` are the user's boot
 * options. The job must not be traced, and its boot must be judged as a whole.
 */
void measure_add_scenarios(struct job *job, const char *options);

/* The same scenarios with few rounds: for an emulator, where they only exercise the code. */
void measure_add_brief_scenarios(struct job *job, const char *options);

/*
 * `log_text` is every line of that boot's log, the @ records included. Unless `real_cpu`, the
 * report says that the code ran on an emulated CPU, and calls nothing measured.
 */
void report_add_measured(struct report *report, const char *log_text, const char *engine,
                         bool real_cpu);

/* Runs the instrument inside this process and prints the result. Returns the exit status. */
int measure_native(bool json);

#endif
