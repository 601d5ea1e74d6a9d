#include "lab/report/report.h"

#include "lab/system/fail.h"

#include <string.h>

static void analyse(struct report *report, struct analysis *analysis, struct trace_reader *reader,
                    FILE *file, const char *name)
{
    struct event event;

    trace_read_start(reader, file);
    while (trace_read_event(reader, &event)) {
        analysis_add(analysis, &event);
        report_add_native(report, &event);
    }
    if (reader->status != TRACE_COMPLETE)
        fail(reader->status == TRACE_CUT_OFF ? STATUS_CHECK_FAILED : STATUS_BAD_CALL, "%s: %s",
             name, reader->error);
    analysis_finish(analysis);
    if (analysis->scenario_count == 0)
        fail(STATUS_CHECK_FAILED, "%s holds no scenario, so it proves nothing", name);
}

static void add_cells(struct report *report, const struct scenario_result *from,
                      const struct analysis *analysis, size_t profile)
{
    for (size_t i = 0; i < from->experiment_count; i++) {
        const struct experiment_result *experiment = &from->experiments[i];
        report->cells = must_grow(report->cells, (report->cell_count + 1) * sizeof(*report->cells));
        report->cells[report->cell_count++] = (struct report_cell){
            .scenario = report->scenario_count - 1,
            .profile = &analysis->profiles[profile],
            .training = experiment->experiment.training,
            .defence = from->scenario.defence,
            .stibp = from->scenario.flags & SCENARIO_STIBP,
            .unusual =
                from->scenario.bhb_outer != 0 || (from->scenario.flags & SCENARIO_EXIT_BARRIER),
            .result = experiment->cells[profile],
        };
    }
}

static void add_scenario(struct report *report, const struct scenario_result *from, size_t place,
                         const char *engine)
{
    report->scenarios =
        must_grow(report->scenarios, (report->scenario_count + 1) * sizeof(*report->scenarios));
    struct report_scenario *to = &report->scenarios[report->scenario_count++];
    *to = (struct report_scenario){.scenario = from->scenario,
                                   .place = place,
                                   .instructions = from->instructions,
                                   .check = from->check};
    snprintf(to->engine, sizeof(to->engine), "%s", engine);
}

void report_add_trace(struct report *report, FILE *file, const char *name,
                      const struct cpu_profile *profile)
{
    static struct trace_reader reader;
    static struct analysis analysis;
    bool borrow = profile != NULL;

    report->only = profile;
    analysis_start(&analysis, profile);
    analyse(report, &analysis, &reader, file, name);
    bool suits = profile == NULL;
    for (size_t i = 0; profile != NULL && i < analysis.scenario_count; i++) {
        const struct scenario *scenario = &analysis.scenarios[i].scenario;
        borrow = borrow && scenario->profile != profile_base(profile);
        suits = suits || scenario->architecture == profile->facts.architecture;
    }
    if (!suits)
        fail(STATUS_BAD_CALL, "%s holds no %s code, so it cannot be modelled on %s", name,
             architecture_names[profile->facts.architecture], profile->name);

    for (size_t i = 0; i < analysis.scenario_count; i++) {
        const struct scenario_result *result = &analysis.scenarios[i];
        const struct cpu_profile *own = result->scenario.profile;
        if ((result->scenario.flags & SCENARIO_RARE_WAYS) &&
            check_objection(&result->check) == NULL) {
            report->rare_ways.scenarios++;
            report->rare_ways.flushes += result->check.flushes;
            continue;
        }
        add_scenario(report, result, i,
                     result->scenario.engine[0] != '\0' ? result->scenario.engine : reader.engine);
        if (profile != NULL && !borrow && own != NULL && own != profile_base(profile))
            continue;
        for (size_t p = 0; p < analysis.profile_count; p++) {
            if (analysis_models(&analysis, &result->scenario, p))
                add_cells(report, result, &analysis, p);
        }
    }
    analysis_free(&analysis);
}

int report_verdict(const struct report *report)
{
    int status = STATUS_OK;

    fflush(stdout);
    for (size_t i = 0; i < report->scenario_count; i++) {
        const struct report_scenario *scenario = &report->scenarios[i];
        enum defence defence = scenario->scenario.defence;
        const char *objection = check_objection(&scenario->check);
        if (objection == NULL)
            continue;
        tell("the checker objects to scenario %zu (%s): %s", i + 1, defence_kinds[defence].name,
             objection);
        status = STATUS_CHECK_FAILED;
    }
    for (size_t i = 0, told = SIZE_MAX; i < report->cell_count; i++) {
        const struct report_cell *cell = &report->cells[i];
        if (!doubt_blames_attacker(cell->result.doubt) || cell->scenario == told)
            continue;
        tell("the attack in scenario %zu proves nothing. %s", cell->scenario + 1,
             doubt_texts[cell->result.doubt]);
        told = cell->scenario;
        status = STATUS_CHECK_FAILED;
    }
    return status;
}

int report_missing_rounds(const struct report *report, uint64_t rounds)
{
    int status = STATUS_OK;

    fflush(stdout);
    for (size_t i = 0; i < report->scenario_count; i++) {
        uint64_t most = 0;

        for (size_t j = 0; j < report->cell_count; j++)
            most = MAX(most, report->cells[j].scenario == i ? report->cells[j].result.rounds : 0);
        if (most >= rounds || (report->scenarios[i].scenario.flags & SCENARIO_RARE_WAYS))
            continue;
        tell("the attack in scenario %zu ran %lu of its %lu rounds", i + 1, most, rounds);
        status = STATUS_CHECK_FAILED;
    }
    return status;
}

int report_contradictions(const struct report *report)
{
    int status = STATUS_OK;

    fflush(stdout);
    for (size_t i = 0; i < report->cell_count; i++) {
        const struct report_cell *cell = &report->cells[i];
        if (basis_of(cell) != BASIS_DISAGREES || cell->result.doubt != DOUBT_NONE)
            continue;
        tell("%s, %s training, %s%s is %s, which contradicts its source", cell->profile->name,
             trainings[cell->training].name, defence_kinds[cell->defence].name,
             cell->stibp ? " with STIBP" : "", verdict_names[cell->result.advantage.verdict]);
        status = STATUS_CHECK_FAILED;
    }
    return status;
}

const struct report_cell *report_find(const struct report *report,
                                      const struct cpu_profile *profile, size_t training,
                                      size_t defence, bool stibp)
{
    for (size_t i = 0; i < report->cell_count; i++) {
        const struct report_cell *cell = &report->cells[i];
        if (cell->profile == profile && cell->training == training && cell->defence == defence &&
            (cell->stibp == stibp || !trainings[training].on_sibling))
            return cell;
    }
    return NULL;
}

const struct cpu_profile *report_profile(const struct report *report, size_t row)
{
    for (size_t i = 0; i < report->cell_count; i++) {
        if (profile_base(report->cells[i].profile) == &cpu_profiles[row])
            return report->cells[i].profile;
    }
    return NULL;
}

bool report_decision(const struct report *report, size_t row, struct decision *decision)
{
    return report_profile(report, row) != NULL &&
           policy_decide(decision, &cpu_profiles[row].facts, report->options);
}

enum basis basis_of(const struct report_cell *cell)
{
    const struct published *said = &cell->profile->published[cell->training];
    enum verdict verdict = cell->result.advantage.verdict;
    uint64_t defence = cell->unusual ? 0 : BIT(cell->defence);

    if (cell->stibp && (said->blocked_with_stibp & defence))
        return verdict == VERDICT_BLOCKED ? BASIS_AGREES : BASIS_DISAGREES;
    if (said->steered & defence)
        return verdict == VERDICT_STEERED ? BASIS_AGREES : BASIS_DISAGREES;
    if (said->blocked & defence)
        return verdict == VERDICT_BLOCKED ? BASIS_AGREES : BASIS_DISAGREES;
    return trainings[cell->training].needs_depth &&
                   cell->profile->predictor.sources.depth == ASSUMED
               ? BASIS_ASSUMPTION
               : BASIS_PREDICTION;
}
