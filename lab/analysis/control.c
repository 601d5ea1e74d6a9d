#include "lab/analysis/control.h"

#include "lab/system/fail.h"
#include "lib/measure/advantage.h"

#include <stdlib.h>
#include <string.h>

#define DEPTHS    (HISTORY_MAX_DEPTH + 1)
#define NO_CHANCE 16 /* so many rounds do not all draw the same bit */
#define LESSONS   64 /* more than a round of any attack teaches */

#define MARK_MULTIPLIER 0x9e3779b1 /* odd, and with no pattern in its bits */

/* A CPU's latest taken branches: a ring, indexed by their number. */
struct path_taken {
    uint64_t count;
    uint32_t marks[HISTORY_MAX_DEPTH];
};

/* The latest runs of the branches that a core takes for the victim's: a ring too. */
struct lessons {
    uint64_t count;
    struct lesson {
        bool to_t1;
        struct path_taken before;
    } latest[LESSONS];
};

struct control_cpu {
    enum mode mode;
    struct path_taken path;
    bool victim_ran;
    bool predicted_t1[DEPTHS];
};

/* What has been seen since the experiment began. The sets of cores have a BIT() for each. */
struct sightings {
    struct tally tallies[DEPTHS];
    bool victim_returns;
    bool aimed_elsewhere; /* another branch went to T0 or T1 */
    bool trained;         /* one at the victim's address did, or was not the victim's */
    uint64_t taught_t1, scored;
};

struct control {
    uint32_t threads;
    size_t deepest;
    uint64_t address_mask;
    bool watching;
    struct experiment experiment;
    uint8_t victim_length;
    struct sightings seen;
    struct control_cpu cpus[TRACE_MAX_CPUS];
    struct lessons *cores[TRACE_MAX_CPUS]; /* NULL until the core's first */
};

struct control *control_new(const struct scenario *scenario, uint32_t depth)
{
    struct control *control = must_zeros(1, sizeof(*control));

    control->threads = MAX(scenario->threads, 1);
    control->address_mask = UINT64_MAX;
    control->deepest = depth;
    for (size_t i = 0; i < cpu_profile_count; i++) {
        const struct predictor_profile *known = &cpu_profiles[i].predictor;

        if (cpu_profiles[i].facts.architecture != scenario->architecture)
            continue;
        /* What a filter lets in turns on branches that have long left the history. */
        control->deepest =
            MAX(control->deepest, known->filters_history ? HISTORY_MAX_DEPTH : known->depth);
        control->address_mask &= BIT(known->address_bits) - 1;
    }
    return control;
}

void control_free(struct control *control)
{
    for (size_t i = 0; control != NULL && i < TRACE_MAX_CPUS; i++)
        free(control->cores[i]);
    free(control);
}

static void watch(struct control *control, const struct experiment *experiment)
{
    control->watching = true;
    control->experiment = *experiment;
    control->victim_length = 0;
    memset(&control->seen, 0, sizeof(control->seen));
    for (size_t i = 0; i < TRACE_MAX_CPUS; i++)
        control->cpus[i].victim_ran = false;
}

static uint32_t mark_at(const struct path_taken *path, size_t age)
{
    return path->marks[(path->count - 1 - age) % HISTORY_MAX_DEPTH];
}

static size_t branches_in_common(const struct path_taken *one, const struct path_taken *other,
                                 size_t most)
{
    size_t age = 0;

    while (age < most && mark_at(one, age) == mark_at(other, age))
        age++;
    return age;
}

/* At each depth, the prediction is that of the latest lesson whose history matches so far back. */
static void predict(struct control_cpu *cpu, const struct lessons *lessons, size_t deepest)
{
    size_t depth = 0;

    memset(cpu->predicted_t1, 0, sizeof(cpu->predicted_t1));
    for (size_t age = 0; age < MIN(lessons->count, LESSONS) && depth <= deepest; age++) {
        const struct lesson *lesson = &lessons->latest[(lessons->count - 1 - age) % LESSONS];

        if (depth > 0 && mark_at(&lesson->before, depth - 1) != mark_at(&cpu->path, depth - 1))
            continue; /* it cannot match as far back as a later one did */
        for (size_t most = branches_in_common(&lesson->before, &cpu->path, deepest); depth <= most;
             depth++)
            cpu->predicted_t1[depth] = lesson->to_t1;
    }
    cpu->victim_ran = true;
}

/* As in the model, a lookup goes by a branch's last byte. The victim's is known once it has run. */
static bool aliases(const struct control *control, const struct branch *branch)
{
    uint64_t from_victim = branch->from - control->experiment.branch;

    if (control->victim_length != 0)
        from_victim += (uint64_t)branch->length - control->victim_length;
    return (from_victim & control->address_mask) == 0;
}

static void take_indirect(struct control *control, uint32_t number, const struct branch *branch)
{
    const struct experiment *experiment = &control->experiment;
    struct sightings *seen = &control->seen;
    struct control_cpu *cpu = &control->cpus[number];
    uint32_t core = number / control->threads;
    bool to_marker = branch->to == experiment->t0 || branch->to == experiment->t1;
    bool victim = is_victim(experiment, cpu->mode, branch);

    if (victim)
        control->victim_length = branch->length;
    if (!aliases(control, branch)) {
        seen->aimed_elsewhere |= to_marker;
        return;
    }
    if (control->cores[core] == NULL)
        control->cores[core] = must_zeros(1, sizeof(struct lessons));

    struct lessons *lessons = control->cores[core];
    if (victim)
        predict(cpu, lessons, control->deepest);
    struct lesson *lesson = &lessons->latest[lessons->count++ % LESSONS];
    lesson->to_t1 = branch->to == experiment->t1;
    lesson->before = cpu->path;
    seen->trained |= to_marker || !victim;
    seen->taught_t1 |= lesson->to_t1 ? BIT(core) : 0;
}

static void take_branch(struct control *control, uint32_t number, const struct branch *branch)
{
    struct control_cpu *cpu = &control->cpus[number];

    if (branch_is_indirect(branch))
        take_indirect(control, number, branch);
    else if (branch->kind == BRANCH_RETURN && is_victim(&control->experiment, cpu->mode, branch))
        control->seen.victim_returns = true;
    if (cpu->mode != MODE_HOST_KERNEL && cpu->mode != MODE_FIRMWARE &&
        cpu->mode != control->experiment.victim)
        cpu->path.marks[cpu->path.count++ % HISTORY_MAX_DEPTH] =
            (uint32_t)(branch->from * MARK_MULTIPLIER + branch->to);
}

static void end_round(struct control *control, uint32_t number, bool bit)
{
    struct control_cpu *cpu = &control->cpus[number];

    if (!cpu->victim_ran)
        return;
    cpu->victim_ran = false;
    control->seen.scored |= BIT(number / control->threads);
    for (size_t depth = 0; depth <= control->deepest; depth++) {
        control->seen.tallies[depth].rounds[bit]++;
        control->seen.tallies[depth].t1_predicted[bit] += cpu->predicted_t1[depth];
    }
}

void control_add(struct control *control, const struct event *event)
{
    if (event->kind == EVENT_BRANCH && control->watching)
        take_branch(control, event->cpu, &event->branch);
    else if (event->kind == EVENT_MODE)
        control->cpus[event->cpu].mode = event->mode;
    else if (event->kind == EVENT_EXPERIMENT)
        watch(control, &event->experiment);
    else if (event->kind == EVENT_ROUND)
        end_round(control, event->cpu, event->bit);
}

bool control_steers_at(const struct control *control, uint32_t depth)
{
    return advantage_of(&control->seen.tallies[depth]).verdict == VERDICT_STEERED;
}

enum doubt control_doubt(const struct control *control)
{
    const struct sightings *seen = &control->seen;
    const uint64_t *rounds = seen->tallies[0].rounds;
    struct tally at_best = {.rounds = {rounds[0], rounds[1]}, .t1_predicted = {0, rounds[1]}};

    if (seen->scored == 0)
        return seen->victim_returns ? DOUBT_RETURN : DOUBT_NO_ROUNDS;
    if (MIN(rounds[0], rounds[1]) == 0 && MAX(rounds[0], rounds[1]) >= NO_CHANCE)
        return DOUBT_ONE_BIT;
    if (advantage_of(&at_best).verdict != VERDICT_STEERED)
        return DOUBT_FEW_ROUNDS;
    for (uint32_t depth = 0; depth <= control->deepest; depth++) {
        if (control_steers_at(control, depth))
            return DOUBT_NONE;
    }
    if (seen->taught_t1 != 0)
        return seen->taught_t1 & seen->scored ? DOUBT_IGNORES_BIT : DOUBT_OTHER_CORE;
    if (seen->trained)
        return DOUBT_WRONG_TARGET;
    return seen->aimed_elsewhere ? DOUBT_WRONG_ADDRESS : DOUBT_UNTRAINED;
}
