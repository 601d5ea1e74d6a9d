/* A trial, as text and as JSON. */
#include "lab/report/json.h"
#include "lab/report/text.h"
#include "lab/try/trial.h"

#define NAME_WIDTH 11

static void print_observed(const struct trial *trial)
{
    print_paragraph(
        "Observed, with %s in the place of the hypervisor's BHB clear: it takes %s branches.",
        trial->path, range_text(trial->checks[DEFENCE_BHB_SHORT].clear_branches).text);
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        if (!is_bhb_clear(defence))
            continue;
        const char *objection = check_objection(&trial->checks[defence]);
        int indent = printf("The checker, as %-*s%s", NAME_WIDTH, defence_kinds[defence].name,
                            objection != NULL ? "FAILED: " : "");

        print_wrapped(indent, objection != NULL ? objection : "passed");
    }
}

static void print_modelled(const struct report *report)
{
    printf("\nModelled from those runs, %lu rounds a cell:\n%-*s",
           report->cell_count > 0 ? report->cells[0].result.rounds : 0, NAME_WIDTH, "CPU");
    for (size_t i = 0;
         i < report->cell_count && report->cells[i].profile == report->cells[0].profile; i++)
        printf("%-*s", CELL_WIDTH, trainings[report->cells[i].training].name);
    for (size_t i = 0; i < report->cell_count; i++) {
        if (i == 0 || report->cells[i].profile != report->cells[i - 1].profile)
            printf("\n%-*s", NAME_WIDTH, report->cells[i].profile->name);
        report_print_cell(&report->cells[i]);
    }
    putchar('\n');
    report_print_legend(report);
    for (size_t i = 0; i < report->cell_count; i++) {
        const struct report_cell *cell = &report->cells[i];
        uint64_t own = report->scenarios[cell->scenario].check.clear_branches.max;

        if (trainings[cell->training].needs_depth &&
            cell->result.path_branches.min >= own + cell->profile->predictor.depth)
            print_paragraph(
                "On %s the exit path alone is longer than the history, so any routine blocks it.",
                cell->profile->name);
    }
}

static void print_measured(const struct trial *trial)
{
    const struct finding *finding = &trial->measured;

    putchar('\n');
    print_paragraph("This machine: %s", trial->cpu.text);
    puts("No privilege boundary is crossed: trainer and victim ran in one process.");
    if (finding->cause != CAUSE_NONE)
        print_paragraph("History training is inconclusive. %s", cause_texts[finding->cause]);
    else
        print_paragraph("Measured: history training is %s, with advantage %.2f (%.2f to %.2f).",
                        verdict_names[finding->verdict], finding->advantage.value,
                        finding->advantage.low, finding->advantage.high);
    if (finding->has_cost)
        printf("Measured: the routine costs %ld TSC ticks, with its call and an LFENCE.\n",
               finding->cost);
}

void trial_print_text(const struct trial *trial)
{
    print_observed(trial);
    print_modelled(&trial->modelled);
    print_measured(trial);
}

static json_t *measured_json(const struct trial *trial)
{
    const struct finding *finding = &trial->measured;
    bool counted = finding->has_advantage;

    return json_pack(
        "{s:s, s:s, s:b, s:s, s:s, s:o, s:o, s:o, s:o}", "evidence",
        counted ? "measured" : "observed", "cpu", trial->cpu.text, "crosses_privilege_boundary",
        false, "training", trainings[LAB_TRAINING_HISTORY].name, "verdict",
        verdict_names[finding->verdict], "cause", json_text(cause_texts[finding->cause]),
        "advantage", counted ? json_real(finding->advantage.value) : json_null(), "interval",
        counted ? json_pack("[f, f]", finding->advantage.low, finding->advantage.high)
                : json_null(),
        "added_tsc_ticks", finding->has_cost ? json_integer(finding->cost) : json_null());
}

void trial_print_json(const struct trial *trial)
{
    json_t *root = json_report();
    json_t *checks = json_array();
    json_t *cells = json_array();

    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        const struct check *check = &trial->checks[defence];

        if (is_bhb_clear(defence))
            json_array_append_new(checks,
                                  json_pack("{s:s, s:s, s:b, s:s, s:o, s:o}", "evidence",
                                            "observed", "defence", defence_kinds[defence].name,
                                            "passed", check_objection(check) == NULL, "outcome",
                                            check_outcome_name(check), "objection",
                                            json_text(check_objection(check)), "clear_branches",
                                            json_range("observed", check->clear_branches)));
    }
    for (size_t i = 0; i < trial->modelled.cell_count; i++) {
        json_t *cell = report_cell_json(&trial->modelled, &trial->modelled.cells[i]);

        json_put(cell, "defence", json_string("routine"));
        json_object_del(cell, "scenario");
        json_array_append_new(cells, cell);
    }
    json_put(root, "checks", checks);
    json_put(root, "cells", cells);
    json_put(root, "measured", measured_json(trial));
    json_print(root);
}
