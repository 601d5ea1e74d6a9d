/* The visual replay: one self-contained page, made from a trace. */
#ifndef LAB_HTML_PAGE_H
#define LAB_HTML_PAGE_H

#include "lab/report/report.h"

/*
 * `page` comes from output_open(), and is committed here. `report` is what report_add_trace() made
 * of this very trace, which is read again from its start.
 */
void page_write(FILE *page, const struct report *report, FILE *trace);

#endif
