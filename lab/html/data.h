/* All that a page shows, as JSON. */
#ifndef LAB_HTML_DATA_H
#define LAB_HTML_DATA_H

#include "lab/report/report.h"

/* The report's own JSON, with more keys. The arguments are those of page_write(). */
json_t *page_data(const struct report *report, FILE *trace);

#endif
