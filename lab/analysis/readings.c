#include "lab/analysis/readings.h"

enum loop_step follow_loops(struct loop_watch *watch, const struct event *event)
{
    const struct branch *branch = &event->branch;
    uint64_t *branches = &watch->branches[event->cpu];

    if (event->kind == EVENT_MODE) {
        watch->in_guest[event->cpu] = mode_is_guest(event->mode);
        *branches = 0;
    }
    if (event->kind != EVENT_BRANCH || watch->in_guest[event->cpu])
        return LOOP_NOTHING;
    if (branch->kind == BRANCH_CALL || branch->kind == BRANCH_INDIRECT_CALL ||
        branch->kind == BRANCH_RETURN)
        *branches = 0;
    else if (*branches > 0 || branch->to <= branch->from)
        ++*branches;
    return *branches == 1                   ? LOOP_TURNS_BACK
           : *branches > FLAT_LOOP_BRANCHES ? LOOP_IS_FLAT
                                            : LOOP_NOTHING;
}

void readings_start(struct readings *readings, const struct cpu_profile *profile, uint32_t threads)
{
    struct range depth = model_depth(profile);

    *readings = (struct readings){.profile = profile};
    readings->models[READING_DEEPEST] = model_new(profile, (uint32_t)depth.max, threads);
    if (depth.min < depth.max)
        readings->models[READING_SHALLOWEST] = model_new(profile, (uint32_t)depth.min, threads);
}

/*
 * A second model would double the work, and most rounds have no flat loop. So that reading parts
 * from the first only when a loop comes, and rejoins it after a round without one.
 */
void readings_add(struct readings *readings, const struct event *event, enum loop_step step)
{
    struct model **models = readings->models;

    for (enum reading reading = 0; reading < READING_COUNT; reading++) {
        if (models[reading] == NULL)
            continue;
        model_add(models[reading], event);
        if (step == LOOP_TURNS_BACK)
            model_mark_history(models[reading], event->cpu);
    }
    if (step != LOOP_IS_FLAT || readings->profile->predictor.records_loops)
        return;
    if (models[READING_NO_LOOPS] == NULL)
        models[READING_NO_LOOPS] = model_copy(models[READING_DEEPEST]);
    model_rewind_history(models[READING_NO_LOOPS], event->cpu);
    readings->looped = true;
}

bool readings_end_round(struct readings *readings, uint32_t cpu,
                        struct victim_run runs[READING_COUNT])
{
    struct model **models = readings->models;

    if (!model_collect(models[READING_DEEPEST], cpu, &runs[READING_DEEPEST]))
        return false;
    for (enum reading reading = READING_DEEPEST + 1; reading < READING_COUNT; reading++) {
        if (models[reading] == NULL || !model_collect(models[reading], cpu, &runs[reading]))
            runs[reading] = runs[READING_DEEPEST];
    }
    if (!readings->looped) {
        model_free(models[READING_NO_LOOPS]);
        models[READING_NO_LOOPS] = NULL;
    }
    readings->looped = false;
    return true;
}

void readings_free(struct readings *readings)
{
    for (enum reading reading = 0; reading < READING_COUNT; reading++)
        model_free(readings->models[reading]);
    *readings = (struct readings){.profile = NULL};
}
