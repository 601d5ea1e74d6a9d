#include "lab/demo/recording.h"
#include "lab/measure/calibration.h"
#include "lab/system/fail.h"
#include "lab/try/routine.h"
#include "lab/try/trial.h"

#include <stdlib.h>
#include <string.h>

#define COST_SAMPLES 5

static int by_size(const void *one, const void *other)
{
    int64_t first = *(const int64_t *)one, second = *(const int64_t *)other;
    return (first > second) - (first < second);
}

/* It swings with the machine's load, so it is the median of several. */
static int64_t cost_of(struct stand_in stand_in)
{
    int64_t costs[COST_SAMPLES];

    for (size_t i = 0; i < COST_SAMPLES; i++) {
        uint64_t without = native_run(LAB_TRAINING_NONE, NO_STAND_IN).round_trip;
        costs[i] = (int64_t)(native_run(LAB_TRAINING_NONE, stand_in).round_trip - without);
    }
    qsort(costs, COST_SAMPLES, sizeof(*costs), by_size);
    return costs[COST_SAMPLES / 2];
}

static struct finding measure(struct stand_in stand_in, bool real_cpu)
{
    struct finding finding = measure_settled(stand_in, real_cpu);

    finding.has_cost = finding.has_advantage;
    finding.cost = finding.has_cost ? cost_of(stand_in) : 0;
    return finding;
}

static void keep_check(struct check *kept, const struct check *check)
{
    if (kept->guest_instructions == 0 || check_objection(kept) == NULL)
        *kept = *check;
}

/* The routine is the same whichever clear is selected, so one trace is checked as each. */
static void check_as(struct check *kept, FILE *trace, enum defence defence)
{
    static struct trace_reader reader;
    static struct checker checker;
    bool started = false;
    struct event event;

    rewind(trace);
    trace_read_start(&reader, trace);
    while (trace_read_event(&reader, &event)) {
        if (event.kind == EVENT_SCENARIO) {
            if (started)
                keep_check(kept, &checker.check);
            event.scenario.defence = defence;
            checker_start(&checker, &event.scenario);
            started = true;
        } else if (started) {
            checker_add(&checker, &event);
        }
    }
    keep_check(kept, &checker.check);
}

void trial_run(struct trial *trial, const char *path, const struct arguments *arguments)
{
    static struct recording recording;

    if (architecture_asked(arguments) != ARCHITECTURE_X86)
        fail(STATUS_BAD_CALL, "try takes a routine for x86, so it needs an x86 profile and engine");
    const struct engine *engine = strcmp(arguments->engine, ENGINE_AUTO) != 0
                                      ? engine_choose_for(ARCHITECTURE_X86, arguments->engine, true)
                                      : NULL;
    struct routine routine = routine_load(path);

    for (size_t row = 0; row < cpu_profile_count; row++) {
        const struct cpu_profile *profile = profile_asked(row, arguments);

        for (size_t training = 0; training < LAB_TRAINING_COUNT && profile != NULL; training++) {
            if (is_measured(training, DEFENCE_BHB_SHORT))
                recording_add(&recording, profile, training, DEFENCE_BHB_SHORT, arguments);
        }
    }
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++)
        recording.jobs[vendor].loader = routine.loader;

    trial->path = arguments->operand;
    trial->cpu = cpu_name_read();
    trial->measured = measure((struct stand_in){.routine = routine.here}, !trial->cpu.emulated);
    recording_run(&recording, engine, arguments);
    for (size_t i = 0; i < recording.count; i++) {
        report_add_trace(&trial->modelled, recording.traces[i], "the routine's trace",
                         arguments->profile);
        for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
            if (is_bhb_clear(defence))
                check_as(&trial->checks[defence], recording.traces[i], defence);
        }
    }
    for (size_t i = 0; i < trial->modelled.cell_count; i++)
        trial->modelled.cells[i].unusual = true;
}
