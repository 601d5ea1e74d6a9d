#include "lab/engine/attacker.h"

#include "abi/lab.h"
#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lib/policy/profiles.h"

#include <stdlib.h>

char *attacker_cmdline(const struct cpu_profile *profile, size_t training, uint64_t rounds)
{
    uint32_t depth = profile->predictor.depth;

    if (depth <= LAB_HISTORY_BRANCHES)
        return must_format("training=%s rounds=%lu", trainings[training].name, rounds);
    return must_format("training=%s rounds=%lu passes=%u", trainings[training].name, rounds,
                       depth / LAB_HISTORY_BRANCHES + 1);
}

void attacker_add(struct job *job, const char *cmdline, const char *options, size_t defence)
{
    struct path attacker = platform_file(job->architecture, "guests/attacker.elf");
    char *all_options = must_format("%s flush=%s", options, defence_kinds[defence].name);

    job_add(job, &(struct request){.guest = attacker.text,
                                   .cmdline = cmdline,
                                   .options = all_options,
                                   .ram_mib = ATTACKER_MIB});
    free(all_options);
}
