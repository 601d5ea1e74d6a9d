/* The USB stick runs what the lab runs. Start this from the top of the source tree. */
#include "lab/measure/measure.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static struct config stick;
static struct config lab;

/* Takes the place of lab/engine/job.c, which would read the files. */
void job_add(struct job *job, const struct request *request)
{
    struct config_scenario *scenario = &lab.scenarios[job->scenario_count++];

    snprintf(scenario->guest, sizeof(scenario->guest), "%s", strrchr(request->guest, '/') + 1);
    snprintf(scenario->cmdline, sizeof(scenario->cmdline), "%s", request->cmdline);
    snprintf(scenario->options, sizeof(scenario->options), "%s", request->options);
    scenario->ram_mib = request->ram_mib;
}

TEST(the_stick_has_the_same_scenarios_and_then_the_report)
{
    static const char options[] = "vmscape=off";
    static struct job job;
    struct bytes file = read_file("guest/verdicts/airlock.cfg", CONFIG_MAX_SIZE);

    measure_add_scenarios(&job, options);
    assert_true(config_parse(&stick, (struct config_source){file.data, file.size},
                             (struct config_source){file.data, 0}));
    free(file.data);
    assert_int_equal(job.scenario_count, 1 + 2 * 4); /* the control; trainings by defences */
    assert_int_equal(stick.count, job.scenario_count + 1);

    for (size_t i = 0; i < job.scenario_count; i++) {
        assert_string_equal(stick.scenarios[i].guest, lab.scenarios[i].guest);
        assert_string_equal(stick.scenarios[i].cmdline, lab.scenarios[i].cmdline);
        assert_int_equal(stick.scenarios[i].ram_mib, lab.scenarios[i].ram_mib);
        /* The user's options come first, so that they cannot override the flush. */
        assert_memory_equal(lab.scenarios[i].options, options, strlen(options));
        assert_string_equal(stick.scenarios[i].options,
                            lab.scenarios[i].options + strlen(options) + 1);
    }
    assert_string_equal(stick.scenarios[job.scenario_count].guest, "report.elf");
    assert_string_equal(stick.scenarios[job.scenario_count].initrd, "@log");
}
