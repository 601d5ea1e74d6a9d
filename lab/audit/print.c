/* An audit on one screen. */
#include "lab/audit/audit.h"
#include "lab/report/text.h"
#include "lab/system/fail.h"
#include "lib/measure/cpu_name.h"

#include <stdlib.h>

#define LABEL_WIDTH 9
#define TRIPS_ROW   "  %-22s%6s%6s%6s%7s%14s%16s\n"
#define CELLS_ROW   "  %-23s%-14s%s\n"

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

static void print_kernel(const struct audit *audit, const char *machine, const char *options)
{
    print_labelled("Kernel", must_format("%s %s", audit->release, audit->version));
    print_labelled("Machine", must_format("%s", machine));
    print_labelled("Options", must_format("%s", options[0] != '\0' ? options : "(none)"));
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

/* Each cause once. */
static void print_doubts(const struct report *report, uint64_t *printed)
{
    for (size_t i = 0; i < report->cell_count; i++) {
        enum doubt doubt = report->cells[i].result.doubt;
        if (doubt != DOUBT_NONE && !(*printed & BIT(doubt)))
            print_note(must_format("Inconclusive: %s", doubt_texts[doubt]));
        *printed |= BIT(doubt);
    }
}

static void print_displacement(const struct report_cell *cell)
{
    const struct cell *result = &cell->result;

    if (trainings[cell->training].needs_depth && result->rounds > 0 &&
        result->path_branches.min >= cell->profile->predictor.depth)
        print_note(must_format("The %lu or more branches on the way displace the guest's history, "
                               "if each counts, as the model assumes.",
                               result->path_branches.min));
}

/* Both reports have a cell for each training, in the same order. */
static void print_modelled(const struct audit *audit)
{
    const struct report *report = &audit->report;
    char *heading = must_format("Modelled on %s:", audit->profile->name);
    uint64_t doubts = 0;

    printf("\n%-24s %-14sAirlock with flush=%s\n", heading, "this kernel",
           defence_kinds[audit->claim.defence].name);
    free(heading);
    for (size_t i = 0; i < MIN(report->cell_count, audit->airlock.cell_count); i++) {
        char *name = must_format("%s training", trainings[report->cells[i].training].name);

        printf(CELLS_ROW, name, verdict_names[report->cells[i].result.advantage.verdict],
               verdict_names[audit->airlock.cells[i].result.advantage.verdict]);
        free(name);
    }
    for (size_t i = 0; i < report->cell_count; i++)
        print_displacement(&report->cells[i]);
    print_doubts(report, &doubts);
    print_doubts(&audit->airlock, &doubts);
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

static void print_traced(const struct audit *audit)
{
    char *why = explain_trace(audit);

    print_kernel(audit, audit->machine->description, audit->options);
    print_observed(audit);
    print_modelled(audit);
    putchar('\n');
    print_labelled("Verdict", must_format("%s: %s", audit_verdict_names[audit->verdict], why));
    if (audit->verdict == AUDIT_DOES_NOT_HOLD && audit->trips.has_bad_trip)
        print_bad_trip(audit);
    free(why);
}

static void print_finding(const char *name, const char *outcome, const struct finding *finding)
{
    const struct advantage *advantage = &finding->advantage;
    char *figures = finding->has_advantage ? must_format("%.2f (%.2f to %.2f)", advantage->value,
                                                         advantage->low, advantage->high)
                                           : must_format("-");

    printf(CELLS_ROW, name, outcome, figures);
    free(figures);
}

static void print_measured(const struct audit *audit)
{
    static const char *const reasons[AUDIT_VERDICT_COUNT] = {
        [AUDIT_HOLDS] = "each training works inside one process, and none from the guest.",
        [AUDIT_DOES_NOT_HOLD] = "the guest steered the victim.",
        [AUDIT_UNMITIGATED] = "the kernel promises no flush.",
        [AUDIT_NOT_AFFECTED] = "the guest did not steer the victim.",
    };
    const struct findings *findings = &audit->report.measured->findings;
    const char *reason = reasons[audit->verdict];
    struct cpu_name cpu = cpu_name_read();

    print_kernel(audit, cpu.text, audit->cmdline);
    printf("\n%-39sadvantage\n", findings->measured ? "Measured, from a guest on this KVM:"
                                                    : "Not measured, though the code ran:");
    print_finding("untrained control", findings->control.cause == CAUSE_NONE ? "clean" : "unusable",
                  &findings->control);
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        const struct finding *cell = &findings->cells[training][audit->claim.defence];
        const struct finding *control = &audit->in_process[training];
        if (!cell->run.present)
            continue;

        char *name = must_format("%s training", trainings[training].name);
        print_finding(name, verdict_names[cell->verdict], cell);
        print_finding("  inside one process", verdict_names[control->verdict], control);
        reason = reason != NULL ? reason : cause_texts[cell->cause];
        free(name);
    }
    putchar('\n');
    print_labelled("Verdict", must_format("%s: %s", audit_verdict_names[audit->verdict], reason));
    if (audit->nesting_note != NULL)
        print_labelled("", must_format("%s", audit->nesting_note));
}

void audit_print(const struct audit *audit)
{
    (audit->machine != NULL ? print_traced : print_measured)(audit);
}
