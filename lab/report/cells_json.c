/* A demo or a replay as JSON; docs/commands.md lists its keys. Keys are only ever added. */
#include "lab/report/json.h"
#include "lab/report/report.h"
#include "lab/report/this_machine.h"

#include <stdlib.h>

static const char *const basis_names[BASIS_COUNT] = {
    [BASIS_AGREES] = "agrees-with-source",
    [BASIS_DISAGREES] = "differs-from-source",
    [BASIS_PREDICTION] = "prediction",
    [BASIS_ASSUMPTION] = "assumption",
};

static json_t *counts_json(const struct scenario *scenario)
{
    return scenario->bhb_outer != 0 ? json_pack("[i, i]", scenario->bhb_outer, scenario->bhb_inner)
                                    : json_null();
}

json_t *report_cell_json(const struct report *report, const struct report_cell *cell)
{
    const struct advantage *advantage = &cell->result.advantage;
    json_t *object = json_object();

    json_put(object, "profile", json_string(cell->profile->name));
    json_put(object, "training", json_string(trainings[cell->training].name));
    json_put(object, "defence", json_string(defence_kinds[cell->defence].name));
    json_put(object, "counts", counts_json(&report->scenarios[cell->scenario].scenario));
    if (trainings[cell->training].on_sibling)
        json_put(object, "stibp", json_boolean(cell->stibp));
    json_put(object, "evidence", json_string("modelled"));
    json_put(object, "rounds", json_count(cell->result.rounds));
    json_put(object, "advantage", json_real(advantage->value));
    json_put(object, "interval", json_pack("[f, f]", advantage->low, advantage->high));
    json_put(object, "verdict", json_string(verdict_names[advantage->verdict]));
    json_put(object, "cause", json_text(doubt_texts[cell->result.doubt]));
    json_put(object, "basis", json_string(basis_names[basis_of(cell)]));
    if (trainings[cell->training].note != NULL)
        json_put(object, "note", json_string(trainings[cell->training].note));
    json_put(object, "engine", json_string(report->scenarios[cell->scenario].engine));
    json_put(object, "scenario", json_count(cell->scenario + 1));
    json_put(object, "guest_branches_left", json_range("modelled", cell->result.guest_branches));
    json_put(object, "path_branches", json_range("observed", cell->result.path_branches));
    return object;
}

static json_t *rules_json(const struct check *check)
{
    json_t *list = json_array();

    for (size_t i = 0; i < rule_count; i++) {
        const struct rule_count *count = &check->rules[i];
        if (count->in_force)
            json_array_append_new(list, json_pack("{s:s, s:o, s:o}", "rule", rules[i].name, "kept",
                                                  json_count(count->kept), "broken",
                                                  json_count(count->broken)));
    }
    return list;
}

static json_t *check_json(const struct report_scenario *scenario, size_t number)
{
    const struct cpu_profile *profile = scenario->scenario.profile;
    const struct check *check = &scenario->check;
    json_t *object = json_object();

    json_put(object, "scenario", json_count(number));
    json_put(object, "evidence", json_string("observed"));
    json_put(object, "engine", json_string(scenario->engine));
    if (scenario->scenario.kernel[0] != '\0')
        json_put(object, "kernel", json_string(scenario->scenario.kernel));
    json_put(object, "profile", json_text(profile != NULL ? profile->name : NULL));
    json_put(object, "defence", json_string(defence_kinds[scenario->scenario.defence].name));
    json_put(object, "counts", counts_json(&scenario->scenario));
    json_put(object, "passed", json_boolean(check_objection(&scenario->check) == NULL));
    json_put(object, "outcome", json_string(check_outcome_name(check)));
    json_put(object, "rules", rules_json(check));
    json_put(object, "objection", json_text(check_objection(&scenario->check)));
    json_put(object, "instructions", json_count(scenario->instructions));
    json_put(object, "vm_exits", json_count(check->vm_exits));
    json_put(object, "ring3_entries", json_count(check->ring3_entries));
    json_put(object, "ring3_entries_after_guest", json_count(check->ring3_entries_after_guest));
    json_put(object, "flushes", json_count(check->flushes));
    json_put(object, "violations", json_count(check->violations));
    json_put(object, "guest_changes", json_count(check->guest_changes));
    json_put(object, "other_violations", json_count(check->other_violations));
    json_put(object, "spare_clears", json_count(check->spare_clears));
    json_put(object, "spare_ibpbs", json_count(check->spare_ibpbs));
    json_put(object, "clear_branches", json_range("observed", check->clear_branches));
    return object;
}

static json_t *choices_json(const struct report *report)
{
    json_t *choices = json_array();

    for (size_t i = 0; i < cpu_profile_count; i++) {
        struct decision decision;
        if (report_decision(report, i, &decision))
            json_array_append_new(choices,
                                  json_pack("{s:s, s:s, s:s, s:s}", "profile", cpu_profiles[i].name,
                                            "defence", defence_kinds[decision.defences.flush].name,
                                            "status", decision.status, "reason", decision.reason));
    }
    return choices;
}

static json_t *calibration_json(const struct run *run)
{
    return json_pack("{s:b, s:o, s:o, s:o}", "usable", run->calibrated, "hit", json_count(run->hit),
                     "miss", json_count(run->miss), "threshold", json_count(run->threshold));
}

/* What a cell and the control have in common. A figure that means nothing is null. */
static void put_run(json_t *object, const struct report_measured *measured,
                    const struct finding *finding)
{
    const struct advantage *advantage = &finding->advantage;
    const struct run *run = &finding->run;
    bool real = measured->findings.measured;
    bool counted = finding->has_advantage;

    json_put(object, "evidence", json_string(real ? "measured" : "observed"));
    json_put(object, "engine", json_string(measured->engine));
    json_put(object, "rounds", json_count(run_rounds(run)));
    json_put(object, "advantage", counted ? json_real(advantage->value) : json_null());
    json_put(object, "interval",
             counted ? json_pack("[f, f]", advantage->low, advantage->high) : json_null());
    json_put(object, "cause", json_text(cause_texts[finding->cause]));
    json_put(object, "markers_reached",
             counted ? json_count(run_markers_reached(run)) : json_null());
    json_put(object, "calibration", real ? calibration_json(run) : json_null());
}

static json_t *measured_cell_json(const struct report_measured *measured, size_t training,
                                  size_t defence)
{
    const struct finding *cell = &measured->findings.cells[training][defence];
    json_t *object = json_object();

    json_put(object, "profile", json_string("this-cpu"));
    json_put(object, "training", json_string(trainings[training].name));
    json_put(object, "defence", json_string(defence_kinds[defence].name));
    json_put(object, "verdict", json_string(verdict_names[cell->verdict]));
    put_run(object, measured, cell);
    json_put(object, "cycles",
             cell->has_cost
                 ? json_pack("{s:s, s:o, s:I}", "unit", "tsc-ticks", "round_trip",
                             json_count(cell->run.round_trip), "added", (json_int_t)cell->cost)
                 : json_null());
    return object;
}

static void put_measured(json_t *root, json_t *cells, const struct report_measured *measured)
{
    const struct findings *findings = &measured->findings;
    json_t *control = findings->control.run.present ? json_object() : json_null();

    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
            if (findings->cells[training][defence].run.present)
                json_array_append_new(cells, measured_cell_json(measured, training, defence));
        }
    }
    if (findings->control.run.present)
        put_run(control, measured, &findings->control);
    json_put(root, "control", control);
    if (findings->outer_barrier)
        json_put(root, "nesting_note", json_string(NESTED_ON_INTEL));
    if (measured->machine.nearest != NULL)
        json_put(root, "native",
                 json_pack("{s:s, s:b}", "cpu", measured->machine.name.text,
                           "crosses_privilege_boundary", false));
}

/* Apart from the demo's own cells, since it is of another experiment: one with no guest. */
static json_t *this_machine_json(const struct report *report)
{
    struct comparison comparison = report_compare(report);
    json_t *cells = json_array();
    json_t *object =
        json_pack("{s:o, s:s, s:s, s:o}", "cells", cells, "profile", comparison.profile->name,
                  "agreement", comparison.agreement, "summary", json_string(comparison.summary));

    put_measured(object, cells, report->this_machine);
    free(comparison.summary);
    return object;
}

json_t *report_json(const struct report *report)
{
    json_t *root = json_report();
    json_t *cells = json_array();
    json_t *checks = json_array();

    for (size_t i = 0; i < report->cell_count; i++)
        json_array_append_new(cells, report_cell_json(report, &report->cells[i]));
    for (size_t i = 0; i < report->scenario_count; i++)
        json_array_append_new(checks, check_json(&report->scenarios[i], i + 1));
    json_put(root, "cells", cells);
    json_put(root, "checks", checks);
    json_put(root, "rare_ways",
             json_pack("{s:s, s:o, s:o}", "evidence", "observed", "scenarios_passed",
                       json_count(report->rare_ways.scenarios), "flushes",
                       json_count(report->rare_ways.flushes)));
    json_put(root, "linux", choices_json(report));
    if (report->measured != NULL)
        put_measured(root, cells, report->measured);
    if (report->this_machine != NULL)
        json_put(root, "this_machine", this_machine_json(report));
    return root;
}

void report_print_json(const struct report *report)
{
    json_print(report_json(report));
}
