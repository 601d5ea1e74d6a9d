#include "lab/analysis/analysis.h"

#include "lab/system/fail.h"

#include <stdlib.h>

void analysis_start(struct analysis *analysis, const struct cpu_profile *only)
{
    *analysis = (struct analysis){.profiles = only != NULL ? only : cpu_profiles,
                                  .profile_count = only != NULL ? 1 : cpu_profile_count};
    analysis->readings = must_zeros(analysis->profile_count, sizeof(*analysis->readings));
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

/* "Steered" speaks for itself. Any other verdict needs the control, and every one needs all
 * readings. */
static void conclude(struct cell *cell, enum doubt of_control)
{
    static const enum doubt if_it_differs[READING_COUNT] = {
        [READING_SHALLOWEST] = DOUBT_DEPTH,
        [READING_NO_LOOPS] = DOUBT_FLAT_LOOP,
    };
    struct advantage *advantage = &cell->advantage;

    *advantage = advantage_of(&cell->tallies[READING_DEEPEST]);
    cell->doubt = advantage->verdict != VERDICT_STEERED ? of_control : DOUBT_NONE;
    if (cell->doubt == DOUBT_NONE && advantage->verdict == VERDICT_INCONCLUSIVE)
        cell->doubt = DOUBT_FEW_ROUNDS;
    for (enum reading reading = 0; reading < READING_COUNT && cell->doubt == DOUBT_NONE;
         reading++) {
        struct advantage other = advantage_of(&cell->tallies[reading]);

        if (other.verdict != advantage->verdict) {
            cell->doubt = if_it_differs[reading];
            advantage->low = MIN(advantage->low, other.low);
            advantage->high = MAX(advantage->high, other.high);
        }
    }
    if (cell->doubt != DOUBT_NONE)
        advantage->verdict = VERDICT_INCONCLUSIVE;
}

/*
 * Both bounds may block where a depth between them would not: the lower for the path, and the upper
 * only because it remembers more than the attacker repeats.
 */
static enum doubt doubt_between_bounds(const struct analysis *analysis, size_t profile,
                                       const struct cell *cell)
{
    uint32_t left = (uint32_t)cell->guest_branches.max;
    bool too_short = left > 0 && !control_steers_at(analysis->control, 0) &&
                     !control_steers_at(analysis->control, left);

    return analysis->profiles[profile].predictor.least_depth != 0 && too_short ? DOUBT_DEPTH
                                                                               : DOUBT_NONE;
}

static void end_experiment(const struct analysis *analysis, const struct scenario_result *scenario)
{
    if (scenario->experiment_count == 0)
        return;
    struct cell *cells = scenario->experiments[scenario->experiment_count - 1].cells;
    enum doubt of_control = control_doubt(analysis->control);

    for (size_t profile = 0; profile < analysis->profile_count; profile++)
        conclude(&cells[profile], of_control != DOUBT_NONE
                                      ? of_control
                                      : doubt_between_bounds(analysis, profile, &cells[profile]));
}

void analysis_finish(struct analysis *analysis)
{
    struct scenario_result *result = current_scenario(analysis);
    if (result == NULL)
        return;
    result->check = analysis->checker.check;
    end_experiment(analysis, result);
}

static void free_models(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->profile_count; i++)
        readings_free(&analysis->readings[i]);
    control_free(analysis->control);
}

static void begin_scenario(struct analysis *analysis, const struct scenario *scenario)
{
    analysis_finish(analysis);
    analysis->scenarios = must_grow(analysis->scenarios,
                                    (analysis->scenario_count + 1) * sizeof(*analysis->scenarios));
    analysis->scenarios[analysis->scenario_count++] =
        (struct scenario_result){.scenario = *scenario};
    upgrade_start(&analysis->upgrade, &analysis->checker, scenario);
    free_models(analysis);
    analysis->control = control_new(scenario, analysis->profiles[0].predictor.depth);
    for (size_t i = 0; i < analysis->profile_count; i++) {
        if (analysis_models(analysis, scenario, i))
            readings_start(&analysis->readings[i], &analysis->profiles[i], scenario->threads);
    }
    analysis->loops = (struct loop_watch){.branches = {0}};
}

static void begin_experiment(const struct analysis *analysis, struct scenario_result *scenario,
                             const struct experiment *experiment)
{
    end_experiment(analysis, scenario);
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
    struct victim_run runs[READING_COUNT];

    if (!readings_end_round(&analysis->readings[profile], cpu, runs))
        return;
    struct experiment_result *result = &scenario->experiments[scenario->experiment_count - 1];
    struct cell *cell = &result->cells[profile];
    cell->rounds++;
    range_add(&cell->guest_branches, runs[READING_DEEPEST].guest_branches);
    range_add(&cell->path_branches, runs[READING_DEEPEST].path_branches);
    for (enum reading reading = 0; reading < READING_COUNT; reading++) {
        cell->tallies[reading].rounds[bit]++;
        cell->tallies[reading].t1_predicted[bit] +=
            runs[reading].predicted == result->experiment.t1;
    }
}

static void tell_models(struct analysis *analysis, const struct event *event)
{
    enum loop_step step = follow_loops(&analysis->loops, event);

    control_add(analysis->control, event);
    for (size_t i = 0; i < analysis->profile_count; i++) {
        if (analysis->readings[i].profile == NULL)
            continue;
        readings_add(&analysis->readings[i], event, step);
        if (event->kind == EVENT_ROUND)
            score_round(analysis, i, event->cpu, event->bit);
    }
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
    if (analysis->scenario_count > 0)
        tell_models(analysis, event);
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->scenario_count; i++) {
        const struct scenario_result *scenario = &analysis->scenarios[i];
        for (size_t j = 0; j < scenario->experiment_count; j++)
            free(scenario->experiments[j].cells);
        free(scenario->experiments);
    }
    free_models(analysis);
    free(analysis->scenarios);
    free(analysis->readings);
    *analysis = (struct analysis){.scenario_count = 0};
}
