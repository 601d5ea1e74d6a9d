/* The measured part of a report. */
#include "lab/report/report.h"
#include "lab/system/fail.h"
#include "lib/measure/table.h"

#include <string.h>

void report_add_measured(struct report *report, const char *log_text, const char *engine,
                         bool real_cpu)
{
    struct report_measured *measured = must_grow(report->measured, sizeof(*measured));
    struct runs runs;

    *measured = (struct report_measured){.native_cpu = NULL};
    snprintf(measured->engine, sizeof(measured->engine), "%s", engine);
    runs_parse(&runs, log_text, strlen(log_text));
    judge(&measured->findings, &runs, real_cpu);
    report->measured = measured;
}

void report_print_measured(const struct report *report)
{
    char table[TABLE_SIZE];

    table_format(table, &report->measured->findings, report->measured->engine);
    fputs(table, stdout);
}
