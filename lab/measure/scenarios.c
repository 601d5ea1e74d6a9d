/* The scenarios of a measured boot. guest/verdicts/airlock.cfg has the same, for a USB stick. */
#include "lab/engine/attacker.h"
#include "lab/measure/measure.h"
#include "lab/system/fail.h"
#include "lib/measure/runs.h"

#include <stdlib.h>

static void add_scenario(struct job *job, const char *training, size_t defence, const char *options,
                         const char *extent)
{
    char *cmdline = must_format("measure=1 training=%s%s", training, extent);

    attacker_add(job, cmdline, options, defence);
    free(cmdline);
}

static void add_scenarios(struct job *job, const char *options, const char *extent)
{
    add_scenario(job, trainings[LAB_TRAINING_NONE].name, DEFENCE_NONE, options, extent);
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
            if (is_measured(training, defence))
                add_scenario(job, trainings[training].name, defence, options, extent);
        }
    }
}

void measure_add_scenarios(struct job *job, const char *options)
{
    add_scenarios(job, options, "");
}

void measure_add_brief_scenarios(struct job *job, const char *options)
{
    add_scenarios(job, options, " rounds=8 repeat=1 displace=128 laps=17");
}
