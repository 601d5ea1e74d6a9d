/* The words around the demo's matrix, whose rows and columns come from the tables. */
#ifndef LAB_REPORT_MATRIX_SHAPE_H
#define LAB_REPORT_MATRIX_SHAPE_H

#include "lab/trace/event.h"

struct matrix_shape {
    int name_width, training_width;
    const char *question;
    const char *vmm_level;
    const char *flushes; /* what the checker has counted */
    const char *note;    /* under the legend, or "" */
};

extern const struct matrix_shape matrix_shapes[ARCHITECTURE_COUNT];

/* False if the defence has no column, or the profile's firmware does not offer it. */
bool matrix_has_cell(const struct cpu_profile *profile, enum defence defence);

#endif
