/* Which cells the demo's matrix has on each architecture, and the words around them. */
#ifndef LAB_REPORT_MATRIX_SHAPE_H
#define LAB_REPORT_MATRIX_SHAPE_H

#include "lab/trace/event.h"

#define MATRIX_ROWS        2 /* for each profile */
#define MATRIX_MAX_COLUMNS 4

struct matrix_shape {
    enum training trainings[MATRIX_ROWS];
    enum defence defences[MATRIX_MAX_COLUMNS];
    size_t defence_count;
    int name_width;
    const char *question;
    const char *vmm_level;
    const char *flushes; /* what the checker has counted */
    const char *note;    /* under the legend, or "" */
};

extern const struct matrix_shape matrix_shapes[ARCHITECTURE_COUNT];

/* False if the profile's firmware does not offer it. */
bool matrix_has_cell(const struct cpu_profile *profile, enum defence defence);

#endif
