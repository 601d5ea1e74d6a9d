#include "lab/analysis/analysis.h"

#include "lab/analysis/model.h"
#include "lab/system/fail.h"

#include <stdlib.h>

void analysis_start(struct analysis *analysis, const struct cpu_profile *only)
{
    *analysis = (struct analysis){.profiles = only != NULL ? only : cpu_profiles,
                                  .profile_count = only != NULL ? 1 : cpu_profile_count};
    analysis->models = must_zeros(analysis->profile_count, sizeof(struct model *));
}

bool analysis_models(const struct analysis *analysis, const struct scenario *scenario, size_t index)
{
    const struct cpu_profile *profile = &analysis->profiles[index];

    return profile->facts.architecture == scenario->architecture &&
           (analysis->profile_count == 1 || scenario->profile == NULL ||
            scenario->profile == profile);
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
        for (size_t profile = 0; profile < analysis->profile_count; profile++)
            cells[profile].advantage = advantage_of(&cells[profile].tally);
    }
}

static void begin_scenario(struct analysis *analysis, const struct scenario *scenario)
{
    analysis_finish(analysis);
    analysis->scenarios = must_grow(analysis->scenarios,
                                    (analysis->scenario_count + 1) * sizeof(*analysis->scenarios));
    analysis->scenarios[analysis->scenario_count++] =
        (struct scenario_result){.scenario = *scenario};
    upgrade_start(&analysis->upgrade, &analysis->checker, scenario);
    for (size_t i = 0; i < analysis->profile_count; i++) {
        model_free(analysis->models[i]);
        analysis->models[i] =
            analysis_models(analysis, scenario, i) ? model_new(&analysis->profiles[i]) : NULL;
    }
}

static void begin_experiment(const struct analysis *analysis, struct scenario_result *scenario,
                             const struct experiment *experiment)
{
    scenario->experiments = must_grow(scenario->experiments, (scenario->experiment_count + 1) *
                                                                 sizeof(*scenario->experiments));
    scenario->experiments[scenario->experiment_count++] = (struct experiment_result){
        .experiment = *experiment,
        .cells = must_zeros(analysis->profile_count, sizeof(struct cell))};
}

/* The prediction was made before the bit was known, and the model never learns it. */
static void score_round(const struct analysis *analysis, size_t profile, uint32_t cpu, bool bit)
{
    const struct scenario_result *scenario = current_scenario(analysis);
    struct victim_run run;

    if (!model_collect(analysis->models[profile], cpu, &run))
        return;
    struct experiment_result *result = &scenario->experiments[scenario->experiment_count - 1];
    struct cell *cell = &result->cells[profile];
    cell->rounds++;
    cell->tally.rounds[bit]++;
    cell->tally.t1_predicted[bit] += run.predicted == result->experiment.t1;
    range_add(&cell->guest_branches, run.guest_branches);
    range_add(&cell->path_branches, run.path_branches);
}

/* Each model hears only what executed, and where the victim is. */
static void tell_model(const struct analysis *analysis, size_t profile, const struct event *event)
{
    struct model *model = analysis->models[profile];

    if (event->kind == EVENT_BRANCH)
        model_take_branch(model, event->cpu, &event->branch);
    else if (event->kind == EVENT_MODE)
        model_change_mode(model, event->cpu, event->mode);
    else if (event->kind == EVENT_MSR_WRITE)
        model_write_msr(model, event->cpu, &event->msr_write);
    else if (event->kind == EVENT_OPERATION)
        model_operate(model, event->cpu, event->operation);
    else if (event->kind == EVENT_EXPERIMENT)
        model_watch(model, event->experiment.branch);
    else if (event->kind == EVENT_ROUND)
        score_round(analysis, profile, event->cpu, event->bit);
}

void analysis_add(struct analysis *analysis, const struct event *event)
{
    /* Even a scenario event brings instructions, which ran in the scenario before it. */
    struct scenario_result *scenario = current_scenario(analysis);
    if (scenario != NULL) {
        scenario->instructions += event->instructions;
        upgrade_add(&analysis->upgrade, &analysis->checker, event);
    }
    if (event->kind == EVENT_SCENARIO)
        begin_scenario(analysis, &event->scenario);
    else if (event->kind == EVENT_EXPERIMENT && scenario != NULL)
        begin_experiment(analysis, scenario, &event->experiment);
    for (size_t i = 0; i < analysis->profile_count; i++) {
        if (analysis->models[i] != NULL)
            tell_model(analysis, i, event);
    }
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->scenario_count; i++) {
        const struct scenario_result *scenario = &analysis->scenarios[i];
        for (size_t j = 0; j < scenario->experiment_count; j++)
            free(scenario->experiments[j].cells);
        free(scenario->experiments);
    }
    for (size_t i = 0; i < analysis->profile_count; i++)
        model_free(analysis->models[i]);
    free(analysis->scenarios);
    free(analysis->models);
    *analysis = (struct analysis){.scenario_count = 0};
}
