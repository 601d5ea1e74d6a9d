/* What every JSON report shares. */
#ifndef LAB_REPORT_JSON_H
#define LAB_REPORT_JSON_H

#include "lab/analysis/range.h"

#include <jansson.h>

#define REPORT_FORMAT 1

/* An object that holds the format's version. */
json_t *json_report(void);

/* Takes over `value`. */
void json_put(json_t *object, const char *key, json_t *value);

json_t *json_count(uint64_t value);

/* JSON's null for an empty range, and for NULL. */
json_t *json_range(const char *evidence, struct range counts);
json_t *json_text(const char *text);

/* Writes the report to standard output, and frees it. */
void json_print(json_t *report);

#endif
