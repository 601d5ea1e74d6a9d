#include "lab/report/expect.h"

#include "lab/report/json.h"
#include "lab/system/fail.h"
#include "lab/system/text_file.h"
#include "lib/measure/advantage.h"

#include <stdlib.h>
#include <string.h>

#define MEASURED "measured"

static const char *text_at(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : fallback;
}

/* Runs that are alike are told apart by their order. Frees `name`. */
static void add_verdict(json_t *verdicts, char *name, const char *verdict)
{
    char *key = must_format("%s", printable(name));

    for (unsigned use = 2; json_object_get(verdicts, key) != NULL; use++) {
        free(key);
        key = must_format("%s (run %u)", name, use);
    }
    json_put(verdicts, key, json_string(verdict));
    free(key);
    free(name);
}

/* A clear with other counts is another defence, and so is one beside STIBP. */
static char *defence_of(const json_t *entry, const json_t *check)
{
    const json_t *counts = json_object_get(check, "counts");
    const char *defence = text_at(entry, "defence", "?");
    const char *stibp = json_is_true(json_object_get(entry, "stibp")) ? " with STIBP" : "";

    if (!json_is_array(counts))
        return must_format("%s%s", defence, stibp);
    return must_format("%s at %g,%g%s", defence, json_number_value(json_array_get(counts, 0)),
                       json_number_value(json_array_get(counts, 1)), stibp);
}

/* The first release has a cell's counts only in its check. */
static const json_t *with_counts(const json_t *report, const json_t *cell)
{
    const json_t *checks = json_object_get(report, "checks");

    if (json_object_get(cell, "counts") != NULL)
        return cell;
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (json_equal(json_object_get(check, "scenario"), json_object_get(cell, "scenario")))
            return check;
    }
    return NULL;
}

/* Each verdict of a report, under a name that another run gives it too. One that it lacks is "". */
static json_t *verdicts_of(const json_t *report)
{
    const json_t *cells = json_object_get(report, "cells");
    const json_t *checks = json_object_get(report, "checks");
    const json_t *audit = json_object_get(report, "audit");
    json_t *verdicts = json_object();

    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        bool modelled = strcmp(text_at(cell, "evidence", "modelled"), "modelled") == 0;
        char *defence = defence_of(cell, with_counts(report, cell));

        add_verdict(verdicts,
                    must_format("%s %s, %s training, %s", modelled ? "modelled" : MEASURED,
                                text_at(cell, "profile", "?"), text_at(cell, "training", "?"),
                                defence),
                    text_at(cell, "verdict", ""));
        free(defence);
    }
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        const json_t *passed = json_object_get(check, "passed");
        char *defence = defence_of(check, check);

        add_verdict(verdicts,
                    must_format("the check of %s on %s", defence,
                                text_at(check, "profile", "the machine's own CPU")),
                    json_is_true(passed)    ? "passed"
                    : json_is_false(passed) ? "not passed"
                                            : "");
        free(defence);
    }
    if (audit != NULL)
        add_verdict(verdicts, must_format("the audit"), text_at(audit, "verdict", ""));
    return verdicts;
}

static bool is_list_or_absent(const json_t *report, const char *key)
{
    const json_t *value = json_object_get(report, key);
    return value == NULL || json_is_array(value);
}

json_t *expect_load(const char *path)
{
    json_error_t error;
    const char *name = NULL;
    json_t *verdict = NULL;

    if (path == NULL)
        return NULL;
    struct bytes text = text_file_read(path);
    json_t *report = json_loadb((const char *)text.data, text.size, 0, &error);
    double format = json_number_value(json_object_get(report, "format"));

    free(text.data);
    if (text.size == 0)
        fail(STATUS_BAD_CALL, "%s is empty: --expect takes a report that --json wrote", path);
    if (report == NULL)
        fail(STATUS_BAD_CALL, "%s, line %d: this is no report that --json wrote: %s", path,
             error.line, printable(error.text));
    if (format < 1)
        fail(STATUS_BAD_CALL,
             "%s lacks \"format\" with its number, so it is no report that --json wrote", path);
    if (format > REPORT_FORMAT)
        fail(STATUS_BAD_CALL, "%s has format %g, and this Airlock reads format %d", path, format,
             REPORT_FORMAT);

    if (!is_list_or_absent(report, "cells") || !is_list_or_absent(report, "checks"))
        fail(STATUS_BAD_CALL, "%s must have \"cells\" and \"checks\" as lists, in [ ]", path);

    json_t *verdicts = verdicts_of(report);
    json_decref(report);
    if (json_object_size(verdicts) == 0)
        fail(STATUS_BAD_CALL, "%s holds no verdict, so there is nothing to expect", path);
    json_object_foreach (verdicts, name, verdict) {
        if (json_string_length(verdict) == 0)
            fail(STATUS_BAD_CALL, "%s gives no verdict for %s", path, name);
    }
    return verdicts;
}

/* A measurement depends on the machine and its load, so only two verdicts can differ. */
static bool is_comparable(const char *name, const char *then, const char *now)
{
    const char *none = verdict_names[VERDICT_INCONCLUSIVE];

    return strncmp(name, MEASURED, strlen(MEASURED)) != 0 ||
           (strcmp(then, none) != 0 && strcmp(now, none) != 0);
}

int expect_compare(json_t *expected, json_t *report)
{
    if (expected == NULL) {
        json_decref(report);
        return STATUS_OK;
    }
    json_t *verdicts = verdicts_of(report);
    size_t same = 0, changed = 0, found = 0;
    const char *name = NULL;
    json_t *verdict = NULL;

    fflush(stdout);
    json_object_foreach (expected, name, verdict) {
        char *then = printable(must_format("%s", json_string_value(verdict)));
        const char *now = text_at(verdicts, name, "missing");

        found += json_object_get(verdicts, name) != NULL;
        if (!is_comparable(name, then, now)) {
            tell("not compared: %s was %s, and is %s", name, then, now);
        } else if (strcmp(then, now) == 0) {
            same++;
        } else {
            tell("changed: %s was %s, and is %s", name, then, now);
            changed++;
        }
        free(then);
    }
    tell("--expect: %zu verdicts are the same, %zu changed, and %zu are not in the file", same,
         changed, json_object_size(verdicts) - found);

    json_decref(verdicts);
    json_decref(expected);
    json_decref(report);
    return changed == 0 && same > 0 ? STATUS_OK : STATUS_CHECK_FAILED;
}
