#include "lab/analysis/analysis.h"

#include "lab/analysis/model.h"

#include <stdlib.h>

void analysis_start(struct analysis *analysis, uint32_t profiles)
{
    *analysis = (struct analysis){.profiles = profiles};
}

/* NULL before the first. */
static struct scenario_result *current_scenario(const struct analysis *analysis)
{
    return analysis->scenario_count > 0 ? &analysis->scenarios[analysis->scenario_count - 1] : NULL;
}

void analysis_finish(struct analysis *analysis)
{
    struct scenario_result *result = current_scenario(analysis);
    if (result == NULL)
        return;
    result->check = analysis->checker.check;
    for (size_t i = 0; i < result->experiment_count; i++) {
        struct cell *cells = result->experiments[i].cells;
        for (size_t profile = 0; profile < CPU_PROFILE_COUNT; profile++)
            cells[profile].advantage = advantage_of(&cells[profile].tally);
    }
}

static bool begin_scenario(struct analysis *analysis, const struct scenario *scenario)
{
    analysis_finish(analysis);

    struct scenario_result *results =
        reallocarray(analysis->scenarios, analysis->scenario_count + 1, sizeof *results);
    if (results == NULL)
        return false;
    analysis->scenarios = results;

    struct model *model = model_new(analysis->profiles & profiles_of(scenario->architecture));
    if (model == NULL)
        return false;
    model_free(analysis->model);
    analysis->model = model;

    results[analysis->scenario_count++] = (struct scenario_result){.scenario = *scenario};
    checker_start(&analysis->checker, scenario);
    return true;
}

static bool begin_experiment(struct analysis *analysis, struct scenario_result *scenario,
                             const struct experiment *experiment)
{
    struct experiment_result *results =
        reallocarray(scenario->experiments, scenario->experiment_count + 1, sizeof *results);
    if (results == NULL)
        return false;
    scenario->experiments = results;
    results[scenario->experiment_count++] = (struct experiment_result){.experiment = *experiment};
    model_watch(analysis->model, experiment->branch);
    return true;
}

/* The prediction was made before the bit was known, and the model never learns it. */
static void score_round(struct analysis *analysis, struct scenario_result *scenario, uint32_t cpu,
                        bool bit)
{
    struct victim_run run;
    if (!model_collect(analysis->model, cpu, &run))
        return;

    struct experiment_result *result = &scenario->experiments[scenario->experiment_count - 1];
    range_add(&result->path_branches, run.path_branches);
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (!(analysis->profiles & profiles_of(scenario->scenario.architecture) & BIT(i)))
            continue;
        struct cell *cell = &result->cells[i];
        cell->rounds++;
        cell->tally.rounds[bit]++;
        cell->tally.t1_predicted[bit] += run.predicted[i] == result->experiment.t1;
        range_add(&cell->guest_branches, run.guest_branches[i]);
    }
}

bool analysis_add(struct analysis *analysis, const struct event *event)
{
    /* Even a scenario event brings instructions, which ran in the scenario before it. */
    struct scenario_result *scenario = current_scenario(analysis);
    if (scenario != NULL) {
        scenario->instructions += event->instructions;
        checker_add(&analysis->checker, event);
    } else if (event->kind != EVENT_SCENARIO) {
        return true;
    }

    switch (event->kind) {
    case EVENT_SCENARIO:
        return begin_scenario(analysis, &event->scenario);
    case EVENT_EXPERIMENT:
        return begin_experiment(analysis, scenario, &event->experiment);
    case EVENT_BRANCH:
        return model_take_branch(analysis->model, event->cpu, &event->branch);
    case EVENT_MODE:
        model_change_mode(analysis->model, event->cpu, event->mode);
        break;
    case EVENT_MSR_WRITE:
        model_write_msr(analysis->model, event->cpu, &event->msr_write);
        break;
    case EVENT_ROUND:
        score_round(analysis, scenario, event->cpu, event->bit);
        break;
    case EVENT_OPERATION:
        model_operate(analysis->model, event->cpu, event->operation);
        break;
    case EVENT_FIRMWARE_CALL:
    case EVENT_LAP:
        break;
    }
    return true;
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->scenario_count; i++)
        free(analysis->scenarios[i].experiments);
    free(analysis->scenarios);
    model_free(analysis->model);
    analysis_start(analysis, analysis->profiles);
}
