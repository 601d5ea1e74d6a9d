/* Helpers for text that people read. */
#ifndef LAB_REPORT_TEXT_H
#define LAB_REPORT_TEXT_H

#include "lab/analysis/range.h"

#define SCREEN_WIDTH 80

/* Prints and ends a paragraph that starts in column `indent`, where the cursor already is. */
void print_wrapped(int indent, const char *text);

/* The same from the first column. */
void print_paragraph(const char *pattern, ...) PRINTF_LIKE(1);

struct range_text {
    char text[48];
};

/* "62", "60-64", or "-" for an empty range. */
struct range_text range_text(struct range range);

#endif
