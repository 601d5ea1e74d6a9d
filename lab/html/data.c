#include "lab/html/data.h"

#include "lab/analysis/predictor.h"
#include "lab/html/recorder.h"
#include "lab/report/json.h"
#include "lab/system/fail.h"

/* A second run of the analysis, this time with a recorder at the side of each predictor. */
struct rerun {
    const struct report *report;
    json_t *cells;
    struct pool pool;
    struct analysis analysis;
    size_t next_cell[CPU_PROFILE_COUNT]; /* a profile's cells follow one another */

    /* NULL for a profile that has no cell in this scenario. */
    struct recorder *recorders[CPU_PROFILE_COUNT][TRACE_MAX_CPUS];
};

static void end_scenario(struct rerun *rerun)
{
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++) {
            recorder_free(rerun->recorders[i][cpu]);
            rerun->recorders[i][cpu] = NULL;
        }
    }
}

static void begin_scenario(struct rerun *rerun, const struct scenario *scenario)
{
    end_scenario(rerun);
    rerun->pool.scenario = *scenario;
    for (size_t i = 0; i < rerun->report->cell_count; i++) {
        const struct report_cell *cell = &rerun->report->cells[i];
        size_t profile = (size_t)(cell->profile - cpu_profiles);
        struct recorder **recorders = rerun->recorders[profile];

        if (cell->scenario + 1 != rerun->analysis.scenario_count || recorders[0] != NULL)
            continue;
        rerun->next_cell[profile] = i;
        for (uint32_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
            recorders[cpu] = recorder_new(&rerun->pool, rerun->analysis.model, profile, cpu);
    }
}

/* As the verdict does, the rounds that are shown may come from any CPU. */
static void begin_experiment(struct rerun *rerun, size_t profile,
                             const struct experiment *experiment)
{
    json_t *cell = json_array_get(rerun->cells, rerun->next_cell[profile]++);
    json_t *rounds = json_pack("[n, n]");

    json_put(cell, "shown", rounds);
    json_put(cell, "victim",
             json_pack("{s:o, s:o, s:o}", "branch", json_hex(experiment->branch), "t0",
                       json_hex(experiment->t0), "t1", json_hex(experiment->t1)));
    for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
        recorder_begin(rerun->recorders[profile][cpu], experiment, rounds);
}

static void rerun_add(struct rerun *rerun, const struct event *event)
{
    if (!analysis_add(&rerun->analysis, event))
        fail(STATUS_BAD_CALL, "out of memory");
    if (event->kind == EVENT_SCENARIO) {
        begin_scenario(rerun, &event->scenario);
        return;
    }
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        struct recorder *recorder = rerun->recorders[i][event->cpu];
        if (recorder != NULL && event->kind == EVENT_EXPERIMENT)
            begin_experiment(rerun, i, &event->experiment);
        else if (recorder != NULL)
            recorder_add(recorder, event);
    }
}

static void add_rounds(json_t *data, const struct report *report, uint32_t profiles, FILE *trace)
{
    static struct trace_reader reader;
    struct rerun rerun = {.report = report, .cells = json_object_get(data, "cells")};
    struct event event;

    pool_start(&rerun.pool);
    analysis_start(&rerun.analysis, profiles);
    rewind(trace);
    trace_read_start(&reader, trace);
    while (trace_read_event(&reader, &event))
        rerun_add(&rerun, &event);
    if (reader.status != TRACE_COMPLETE)
        fail(STATUS_BAD_CALL, "cannot read the trace a second time: %s", reader.error);
    end_scenario(&rerun);
    analysis_free(&rerun.analysis);
    pool_finish(&rerun.pool, data);
}

static json_t *profile_json(size_t index)
{
    const struct predictor_profile *profile = &predictor_profiles[index];
    const struct cpu_profile *cpu = &cpu_profiles[index];

    return json_pack("{s:s, s:s, s:s, s:i, s:b, s:b}", "name", profile_name(cpu), "base", cpu->name,
                     "architecture", architecture_names[cpu->facts.architecture], "depth",
                     (int)profile->depth, "assumed", profile->history_assumed, "tags_guest",
                     profile->tags_guest);
}

json_t *page_data(const struct report *report, FILE *trace)
{
    json_t *data = report_json(report);
    json_t *profiles = json_array();
    json_t *modes = json_array();
    uint32_t modelled = 0;

    for (size_t i = 0; i < report->cell_count; i++) {
        const struct report_cell *cell = &report->cells[i];
        const struct tally *tally = &cell->result.tally;
        modelled |= 1U << (cell->profile - cpu_profiles);
        json_put(json_array_get(json_object_get(data, "cells"), i), "t1_predicted",
                 json_pack("[[o, o], [o, o]]", json_count(tally->t1_predicted[0]),
                           json_count(tally->rounds[0]), json_count(tally->t1_predicted[1]),
                           json_count(tally->rounds[1])));
    }
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (modelled & BIT(i))
            json_array_append_new(profiles, profile_json(i));
    }
    for (size_t i = 0; i < MODE_COUNT; i++)
        json_array_append_new(modes, json_string(mode_names[i]));
    json_put(data, "profiles", profiles);
    json_put(data, "modes", modes);
    json_put(data, "history_table_size", json_count(HISTORY_TABLE_WAYS));
    json_put(data, "max_steps", json_count(RECORDER_MAX_STEPS));
    add_rounds(data, report, modelled, trace);
    return data;
}
