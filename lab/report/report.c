#include "lab/report/report.h"

#include "lab/system/fail.h"

#include <string.h>

static void analyse(struct analysis *analysis, struct trace_reader *reader, FILE *file,
                    const char *name)
{
    struct event event;

    trace_read_start(reader, file);
    while (trace_read_event(reader, &event)) {
        if (!analysis_add(analysis, &event))
            fail(STATUS_BAD_CALL, "out of memory");
    }
    if (reader->status != TRACE_COMPLETE)
        fail(reader->status == TRACE_CUT_OFF ? STATUS_CHECK_FAILED : STATUS_BAD_CALL, "%s: %s",
             name, reader->error);
    analysis_finish(analysis);
    if (analysis->scenario_count == 0)
        fail(STATUS_CHECK_FAILED, "%s holds no scenario, so it proves nothing", name);
}

static void add_cells(struct report *report, const struct scenario_result *from, size_t profile)
{
    for (size_t i = 0; i < from->experiment_count; i++) {
        const struct experiment_result *experiment = &from->experiments[i];
        report->cells = must_grow(report->cells, (report->cell_count + 1) * sizeof(*report->cells));
        report->cells[report->cell_count++] = (struct report_cell){
            .scenario = report->scenario_count - 1,
            .profile = &cpu_profiles[profile],
            .training = experiment->experiment.training,
            .defence = from->scenario.defence,
            .own_counts = from->scenario.bhb_outer != 0,
            .result = experiment->cells[profile],
            .path_branches = experiment->path_branches,
        };
    }
}

static void add_scenario(struct report *report, const struct scenario_result *from,
                         const char *engine)
{
    report->scenarios =
        must_grow(report->scenarios, (report->scenario_count + 1) * sizeof(*report->scenarios));
    struct report_scenario *to = &report->scenarios[report->scenario_count++];
    *to = (struct report_scenario){
        .scenario = from->scenario, .instructions = from->instructions, .check = from->check};
    snprintf(to->engine, sizeof(to->engine), "%s", engine);
}

void report_add_trace(struct report *report, FILE *file, const char *name,
                      const struct cpu_profile *profile)
{
    static struct trace_reader reader;
    static struct analysis analysis;
    bool borrow = profile != NULL;

    analysis_start(&analysis, profile != NULL ? 1U << (profile - cpu_profiles) : ALL_PROFILES);
    analyse(&analysis, &reader, file, name);
    bool suits = profile == NULL;
    for (size_t i = 0; profile != NULL && i < analysis.scenario_count; i++) {
        const struct scenario *scenario = &analysis.scenarios[i].scenario;
        borrow = borrow && scenario->profile != profile;
        suits = suits || scenario->architecture == profile->facts.architecture;
    }
    if (!suits)
        fail(STATUS_BAD_CALL, "%s holds no %s code, so it cannot be modelled on %s", name,
             architecture_names[profile->facts.architecture], profile_name(profile));

    for (size_t i = 0; i < analysis.scenario_count; i++) {
        const struct scenario_result *result = &analysis.scenarios[i];
        const struct cpu_profile *own = result->scenario.profile;
        add_scenario(report, result,
                     result->scenario.engine[0] != '\0' ? result->scenario.engine : reader.engine);
        for (size_t p = 0; p < CPU_PROFILE_COUNT; p++) {
            bool asked = (profile == NULL || profile == &cpu_profiles[p]) &&
                         cpu_profiles[p].facts.architecture == result->scenario.architecture;
            if (asked && (borrow || own == NULL || own == &cpu_profiles[p]))
                add_cells(report, result, p);
        }
    }
    analysis_free(&analysis);
}

const char *report_objection(const struct check *check)
{
    switch (check_outcome(check)) {
    case CHECK_VIOLATED:
        return check->first_violation;
    case CHECK_NO_GUEST:
        return "no guest instruction ran, so there was nothing to check";
    case CHECK_WASTEFUL:
        return "the BHB was cleared when no flush was owed, or with no ring 3 to follow";
    default:
        return NULL;
    }
}

int report_verdict(const struct report *report)
{
    int status = STATUS_OK;

    fflush(stdout);
    for (size_t i = 0; i < report->scenario_count; i++) {
        const struct report_scenario *scenario = &report->scenarios[i];
        enum defence defence = scenario->scenario.defence;
        const char *objection = report_objection(&scenario->check);
        if (objection == NULL)
            continue;
        tell("the checker objects to scenario %zu (%s): %s", i + 1, defence_names[defence],
             objection);
        status = STATUS_CHECK_FAILED;
    }
    return status;
}

bool report_decision(const struct report *report, const struct cpu_profile *profile,
                     struct decision *decision)
{
    for (size_t i = 0; i < report->cell_count; i++) {
        if (report->cells[i].profile == profile)
            return policy_decide(decision, &profile->facts, report->options);
    }
    return false;
}
