/* Finds how many taken branches this CPU's history holds. docs/measuring.md gives the method. */
#ifndef LAB_MEASURE_CALIBRATION_H
#define LAB_MEASURE_CALIBRATION_H

#include "lab/measure/native.h"
#include "lib/measure/judge.h"

/* Measured, unless there is a `cause`. Lengths count every taken branch on the way to the victim.
 */
struct depth_found {
    const char *cause; /* why it is inconclusive, or NULL */
    uint32_t steered_up_to, blocked_from;
    uint32_t own_branches; /* observed: those of them that are the instrument's, beside a clear */
    struct stand_in shortest_clear;

    /* With no clear, and at both ends of the interval. Each holds its untrained control. */
    struct finding undefended, last_steered, first_blocked;
};

struct depth_found calibrate(bool real_cpu);

/*
 * History training across the stand-in. Each try has an untrained and an undefended run of its own,
 * since a machine's load comes and goes, and a verdict stands once two tries have given it.
 */
struct finding measure_settled(struct stand_in stand_in, bool real_cpu);

#endif
