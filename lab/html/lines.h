/* From an address to its source, by the tables that lab/html/line-table.sh makes with each build.
 */
#ifndef LAB_HTML_LINES_H
#define LAB_HTML_LINES_H

#include "lib/base.h"

#include <jansson.h>

struct source_line {
    uint64_t address; /* the first that it covers */
    const char *function;
    const char *file;
    uint32_t line; /* 0 in a gap */
};

struct line_table;

/* NULL unless this build has a program with that code_id(). */
const struct line_table *line_table_of(uint64_t code);

/* NULL if there is no table, or it does not cover the address. */
const struct source_line *line_table_find(const struct line_table *table, uint64_t address);

/* The file's lines as an array, which stays the table's. */
json_t *line_table_text(const struct line_table *table, const char *file);

#endif
