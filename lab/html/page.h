/* The visual replay: one self-contained page, made from a trace. */
#ifndef LAB_HTML_PAGE_H
#define LAB_HTML_PAGE_H

#include "lab/report/report.h"

/*
 * `page` comes from output_open(), and is committed here. `report` is what report_add_trace() made
 * of this very trace, which is read again from its start.
 */
void page_write(FILE *page, const struct report *report, FILE *trace);

/* The page that a replay would make of these traces, once trace_join() has made them one. */
void page_write_joined(FILE *page, FILE *const *traces, size_t count,
                       const struct cpu_profile *profile);

#endif
