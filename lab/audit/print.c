/* An audit on one screen. */
#include "lab/audit/audit.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"

#include <stdlib.h>

#define LABEL_WIDTH 9
#define TRIPS_ROW   "  %-22s%6s%6s%6s%7s%14s%16s\n"
#define CELLS_ROW   "  %-22s%-14s%s\n"

/* Takes over `text`. */
static void print_labelled(const char *label, char *text)
{
    printf("%-*s", LABEL_WIDTH, label);
    print_wrapped(LABEL_WIDTH, text);
    free(text);
}

static void print_note(char *text)
{
    printf("  ");
    print_wrapped(2, text);
    free(text);
}

static void print_kernel(const struct audit *audit)
{
    print_labelled("Kernel", must_format("%s %s", audit->release, audit->version));
    print_labelled("Machine", must_format("%s", audit->machine->description));
    print_labelled("Options", must_format("%s", audit->options[0] ? audit->options : "(none)"));
    print_labelled("Status", must_format("%s", audit->status != NULL
                                                   ? audit->status
                                                   : "(none: it predates the VMSCAPE fix)"));
}

static struct range_text count_text(uint64_t count)
{
    return range_text((struct range){1, count, count});
}

static void print_counts(const char *name, const struct trip_counts *counts)
{
    const struct range_text columns[] = {
        count_text(counts->trips),
        count_text(counts->with[FLUSH_IBPB]),
        count_text(counts->with[FLUSH_CLEAR]),
        count_text(counts->missed),
        range_text(counts->instructions),
        range_text(counts->branches),
    };

    printf(TRIPS_ROW, name, columns[0].text, columns[1].text, columns[2].text, columns[3].text,
           columns[4].text, columns[5].text);
}

static void print_site(const struct audit *audit, const struct flush_site *site)
{
    json_t *function = audit_function(audit, site->address);
    json_t *caller = audit_function(audit, site->caller);
    char *where = must_format("%s%s%s", json_string_value(function),
                              site->caller != 0 ? ", called from " : "",
                              site->caller != 0 ? json_string_value(caller) : "");
    bool enough = clear_is_enough(&site->clear, clear_needed_by(audit->profile));

    if (site->flush == FLUSH_IBPB)
        print_note(must_format("%lu trips had an IBPB in %s.", site->trips, where));
    else
        print_note(must_format("%lu trips had a BHB clear in %s: %lu taken branches, nested %lu "
                               "deep, which is %s for %s.",
                               site->trips, where, site->clear.branches, site->clear.deepest,
                               enough ? "enough" : "too short", audit->profile->name));
    free(where);
    json_decref(function);
    json_decref(caller);
}

static void print_observed(const struct audit *audit)
{
    printf("\nObserved, from the guest to user space:\n" TRIPS_ROW, "by way of", "trips", "IBPB",
           "clear", "missed", "instructions", "taken branches");
    for (size_t i = 0; i < audit->run_count; i++) {
        const struct audit_run *run = &audit->runs[i];
        char *name = run->description != NULL ? must_format("%s", run->description)
                                              : must_format("%s training", run->name);
        print_counts(name, &audit->trips.runs[i]);
        free(name);
    }
    for (size_t i = 0; i < audit->trips.site_count; i++) {
        if (audit->trips.sites[i].trips > 0)
            print_site(audit, &audit->trips.sites[i]);
    }
}

static const char *verdict_for(const struct report *report, size_t training)
{
    for (size_t i = 0; i < report->cell_count; i++) {
        if (report->cells[i].training == training)
            return verdict_names[report->cells[i].result.advantage.verdict];
    }
    return "-";
}

static void print_modelled(const struct audit *audit)
{
    const struct report *report = &audit->report;
    char *heading = must_format("Modelled on %s:", audit->profile->name);

    printf("\n%-24s%-14sAirlock with flush=%s\n", heading, "this kernel",
           defence_kinds[audit->claim.defence].name);
    free(heading);
    for (size_t i = 0; i < report->cell_count; i++) {
        size_t training = report->cells[i].training;
        char *name = must_format("%s training", trainings[training].name);

        printf(CELLS_ROW, name, verdict_for(report, training),
               verdict_for(&audit->airlock, training));
        free(name);
    }
    for (const struct report_cell *cell = report->cells; cell < report->cells + report->cell_count;
         cell++) {
        if (trainings[cell->training].needs_depth && cell->result.rounds > 0 &&
            cell->result.guest_branches.max == 0 &&
            cell->result.path_branches.min >= cell->profile->predictor.depth)
            print_note(must_format("The %lu or more branches on the way displace the guest's "
                                   "history, if each counts, as the model assumes.",
                                   cell->result.path_branches.min));
    }
}

static void print_bad_trip(const struct audit *audit)
{
    const struct trips *trips = &audit->trips;
    json_t *path = audit_bad_path(audit);
    char *text = must_format("guest");

    for (size_t i = 0; i < json_array_size(path); i++) {
        char *longer = must_format("%s > %s", text, json_string_value(json_array_get(path, i)));
        free(text);
        text = longer;
    }
    json_decref(path);
    print_labelled("",
                   must_format("In trip %lu of the run \"%s\", %s. It went:", trips->bad_number,
                               audit->runs[trips->bad_run].name,
                               check_objection(&audit->report.scenarios[trips->bad_run].check)));
    print_labelled("", text);
}

static char *explain_trace(const struct audit *audit)
{
    const struct trip_counts *total = &audit->trips.total;

    if (audit->verdict == AUDIT_HOLDS)
        return must_format("all %lu trips had the flush that the status promises.", total->trips);
    if (audit->verdict == AUDIT_DOES_NOT_HOLD)
        return must_format("%lu of %lu trips lacked the flush that the status promises.",
                           total->missed, total->trips);
    return must_format("the kernel promises no flush, and %lu of %lu trips had an IBPB.",
                       total->with[FLUSH_IBPB], total->trips);
}

void audit_print(const struct audit *audit)
{
    char *why = explain_trace(audit);

    print_kernel(audit);
    print_observed(audit);
    print_modelled(audit);
    putchar('\n');
    print_labelled("Verdict", must_format("%s: %s", audit_verdict_names[audit->verdict], why));
    if (audit->verdict == AUDIT_DOES_NOT_HOLD && audit->trips.has_bad_trip)
        print_bad_trip(audit);
    free(why);
}
