/* A predictor that the user describes in a file; docs/profiles.md gives the format. */
#ifndef LAB_ANALYSIS_PROFILE_FILE_H
#define LAB_ANALYSIS_PROFILE_FILE_H

#include "lib/policy/profiles.h"

#define PROFILE_FORMAT      1
#define PROFILE_SOURCE_SIZE 128
#define PROFILE_NAME_LENGTH 10 /* the width of the matrix's first column */

/* A new row beside the table's, with room for what it points to. */
struct profile_row {
    struct cpu_profile profile;
    char name[PROFILE_NAME_LENGTH + 1];
    char depth_source[PROFILE_SOURCE_SIZE];
    struct footprint_bit footprint[FOOTPRINT_BITS];
};

/* Fills in the row and returns its profile. A bad file ends the program with line and cause. */
const struct cpu_profile *profile_file_load(struct profile_row *row, const char *path);

#endif
