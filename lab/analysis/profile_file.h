/* A predictor that the user describes in a file; docs/profiles.md gives the format. */
#ifndef LAB_ANALYSIS_PROFILE_FILE_H
#define LAB_ANALYSIS_PROFILE_FILE_H

#include "lab/analysis/profiles.h"

/*
 * Puts the file's predictor in the place of its base's, and returns that base: the CPU whose exit
 * path and policy go with it. A bad file ends the program with line and cause.
 */
const struct cpu_profile *profile_file_load(const char *path);

#endif
