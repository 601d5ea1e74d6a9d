/* An audit as JSON; docs/auditing.md lists its keys. Keys are only ever added. */
#include "lab/report/json.h"

#include "lab/audit/audit.h"

static const char *const flush_names[FLUSH_COUNT] = {
    [FLUSH_IBPB] = "ibpb",
    [FLUSH_CLEAR] = "bhb-clear",
};

static json_t *range_json(struct range range)
{
    return json_pack("{s:o, s:o}", "min", json_count(range.min), "max", json_count(range.max));
}

static json_t *counts_json(const struct trip_counts *counts)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "evidence", "observed", "count",
                     json_count(counts->trips), "with_ibpb", json_count(counts->with[FLUSH_IBPB]),
                     "with_clear", json_count(counts->with[FLUSH_CLEAR]), "missed",
                     json_count(counts->missed), "instructions", range_json(counts->instructions),
                     "taken_branches", range_json(counts->branches));
}

static json_t *runs_json(const struct audit *audit)
{
    json_t *list = json_array();

    for (size_t i = 0; i < audit->run_count; i++) {
        json_t *run =
            json_pack("{s:s, s:o}", "name", audit->runs[i].name, "scenario", json_count(i + 1));
        json_object_update_new(run, counts_json(&audit->trips.runs[i]));
        json_array_append_new(list, run);
    }
    return list;
}

static json_t *site_json(const struct audit *audit, const struct flush_site *site)
{
    json_t *object = json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:o}", "evidence", "observed", "flush", flush_names[site->flush],
        "trips", json_count(site->trips), "function", audit_function(audit, site->address),
        "caller", site->caller != 0 ? audit_function(audit, site->caller) : json_null(), "address",
        json_sprintf("0x%lx", site->address));

    if (site->flush == FLUSH_CLEAR) {
        json_put(object, "taken_branches", json_count(site->clear.branches));
        json_put(object, "nesting", json_count(site->clear.deepest));
        json_put(object, "enough",
                 json_boolean(clear_is_enough(&site->clear, clear_needed_by(audit->profile))));
    }
    return object;
}

static json_t *bad_trip_json(const struct audit *audit)
{
    const struct trips *trips = &audit->trips;

    if (audit->verdict != AUDIT_DOES_NOT_HOLD || !trips->has_bad_trip)
        return json_null();
    return json_pack("{s:s, s:s, s:o, s:s?, s:o}", "evidence", "observed", "run",
                     audit->runs[trips->bad_run].name, "trip", json_count(trips->bad_number),
                     "objection", check_objection(&audit->report.scenarios[trips->bad_run].check),
                     "path", audit_bad_path(audit));
}

static void put_traced(json_t *object, const struct audit *audit)
{
    const struct trips *trips = &audit->trips;
    json_t *sites = json_array();
    json_t *airlock = report_json(&audit->airlock);

    for (size_t i = 0; i < trips->site_count; i++) {
        if (trips->sites[i].trips > 0)
            json_array_append_new(sites, site_json(audit, &trips->sites[i]));
    }
    json_put(object, "evidence", json_string("observed"));
    json_put(object, "engine", json_string(audit->machine->engine->name));
    json_put(object, "profile", json_string(audit->profile->name));
    json_put(object, "options", json_string(audit->options));
    json_put(object, "trips", counts_json(&trips->total));
    json_put(object, "runs", runs_json(audit));
    json_put(object, "flushes", sites);
    json_put(object, "first_bad_trip", bad_trip_json(audit));
    json_object_set(object, "airlock", json_object_get(airlock, "cells"));
    json_decref(airlock);
}

static void put_measured(json_t *object, const struct audit *audit)
{
    const char *evidence = audit->report.measured->findings.measured ? "measured" : "observed";
    json_t *controls = json_array();

    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        const struct finding *control = &audit->in_process[training];
        if (control->run.present)
            json_array_append_new(
                controls, json_pack("{s:s, s:s, s:s, s:o}", "evidence", evidence, "training",
                                    trainings[training].name, "verdict",
                                    verdict_names[control->verdict], "advantage",
                                    control->has_advantage ? json_real(control->advantage.value)
                                                           : json_null()));
    }
    json_put(object, "evidence", json_string(evidence));
    json_put(object, "engine", json_string(AUDIT_ON_KVM));
    json_put(object, "in_process", controls);
    json_put(object, "nesting_note", json_text(audit->nesting_note));
}

json_t *audit_json(const struct audit *audit)
{
    json_t *root = report_json(&audit->report);
    json_t *object = json_pack("{s:s, s:s?, s:b, s:s}", "kernel", audit->release, "status",
                               audit->status, "predates_fix", audit->status == NULL, "verdict",
                               audit_verdict_names[audit->verdict]);

    json_put(object, "version", json_string(audit->version));
    json_put(object, "cmdline", json_string(audit->cmdline));
    (audit->machine != NULL ? put_traced : put_measured)(object, audit);
    json_object_del(root, "linux"); /* what a kernel would choose: this one has said */
    json_object_del(root, "rare_ways");
    json_put(root, "audit", object);
    return root;
}
