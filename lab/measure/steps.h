/*
 * Counts the taken branches on a stretch of this process's own code, by single steps. The compiler
 * decides how many there are, so no constant would do.
 */
#ifndef LAB_MEASURE_STEPS_H
#define LAB_MEASURE_STEPS_H

#include "lib/base.h"

/* The stretch begins after the last instruction in [start, end), and ends before the one at `goal`.
 */
void steps_begin(uint64_t start, uint64_t end, uint64_t goal);
uint32_t steps_end(void);

#endif
