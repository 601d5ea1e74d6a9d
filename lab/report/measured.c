/* The measured part of a report. */
#include "lab/report/report.h"
#include "lab/system/fail.h"
#include "lib/measure/table.h"

#include <stdlib.h>
#include <string.h>

static struct report_measured *start_afresh(struct report_measured *old, const char *engine)
{
    struct report_measured *measured = must_zeros(1, sizeof(*measured));

    free(old);
    snprintf(measured->engine, sizeof(measured->engine), "%s", engine);
    return measured;
}

void report_add_measured(struct report *report, const char *log_text, const char *engine,
                         bool real_cpu)
{
    struct report_measured *measured = report->measured = start_afresh(report->measured, engine);

    runs_parse(&measured->runs, log_text, strlen(log_text));
    judge(&measured->findings, &measured->runs, real_cpu);
}

void report_add_native(struct report *report, const struct event *event)
{
    struct report_measured *native = report->this_machine;

    if (event->kind == EVENT_MACHINE) {
        report->this_machine = start_afresh(native, "native");
        report->this_machine->machine = event->machine;
    } else if (event->kind == EVENT_MEASURED && native != NULL) {
        runs_add(&native->runs, event->measured.training, event->measured.defence,
                 &event->measured.run);
        judge(&native->findings, &native->runs, !native->machine.name.emulated);
    }
}

void report_print_measured(const struct report_measured *measured)
{
    char table[TABLE_SIZE];

    table_format(table, &measured->findings, measured->engine);
    fputs(table, stdout);
}
