/* The scenarios of a measured boot. guest/report/airlock.cfg has the same, for a USB stick. */
#include "lab/measure/measure.h"
#include "lab/system/fail.h"

#include <stdlib.h>

/* The attacker needs RAM at the victim's addresses. */
#define ATTACKER_MIB 5

static void add_scenario(struct job *job, const char *training, size_t defence, const char *options,
                         const char *extent)
{
    struct path attacker = built_file("guests/attacker.elf");
    char *cmdline = must_format("measure=1 training=%s%s", training, extent);
    char *all_options = must_format("%s flush=%s", options, defence_names[defence]);

    job_add(job, &(struct request){.guest = attacker.text,
                                   .cmdline = cmdline,
                                   .options = all_options,
                                   .ram_mib = ATTACKER_MIB});
    free(cmdline);
    free(all_options);
}

static void add_scenarios(struct job *job, const char *options, const char *extent)
{
    add_scenario(job, "none", DEFENCE_NONE, options, extent);
    for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
        for (size_t training = 0; training < TRAINING_COUNT; training++)
            add_scenario(job, training_names[training], defence, options, extent);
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
