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

/*
 * The native check, as events: the machine, the untrained control, and each measured training under
 * each defence that needs no privilege. Returns how many there are.
 */
#define NATIVE_MAX_EVENTS (1 + LAB_TRAINING_COUNT * DEFENCE_COUNT)
size_t measure_natively(struct event events[NATIVE_MAX_EVENTS]);

#endif
