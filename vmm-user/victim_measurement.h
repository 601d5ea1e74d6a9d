/* The victim's side of a measurement: it counts and logs, and leaves the verdict to the lab. */
#ifndef VMM_USER_VICTIM_MEASUREMENT_H
#define VMM_USER_VICTIM_MEASUREMENT_H

#include "lib/base.h"

/* Some TSCs advance in steps of tens of ticks, so each timing spans several laps. */
#define LAPS_PER_TIMING 16

extern bool measurement_running;

/* `training` is a LAB_TRAINING_ value. With any other, nothing starts. */
void measurement_start(uint32_t training);
void measurement_after_request(bool neutral);

/* Counts a round, if the last request was neutral and has not been counted. */
void measurement_reveal(bool bit);
void measurement_lap(void);
void measurement_finish(void);

#endif
