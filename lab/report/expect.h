/* --expect: holds a report's verdicts against those of one that --json wrote earlier. */
#ifndef LAB_REPORT_EXPECT_H
#define LAB_REPORT_EXPECT_H

#include <jansson.h>

/*
 * Call it before the work starts, since a bad file ends the program. It gives NULL for a `path` of
 * NULL, and then nothing is expected.
 */
json_t *expect_load(const char *path);

/* Tells each change on standard error, frees both, and returns the exit status. */
int expect_compare(json_t *expected, json_t *report);

#endif
