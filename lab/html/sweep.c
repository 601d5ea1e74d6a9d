#include "lab/html/sweep.h"

#include "lab/attacker.h"
#include "lab/system/fail.h"

#include <stdlib.h>

#define WHOLE_DEPTH 16

/* Lengths in sixteenths of the history's depth. They lie closer where the verdict should turn. */
static const uint8_t fractions[] = {2, 5, 8, 11, 13, 14, 15, 16};

struct counts {
    uint32_t outer, inner;
};

/* As hv/x86/bhb.asm explains. The plot takes each length from the trace, and not from here. */
static uint32_t length_of(struct counts counts)
{
    return 2 * counts.outer * counts.inner + 2 * counts.outer + 2;
}

static uint32_t distance(uint32_t one, uint32_t other)
{
    return MAX(one, other) - MIN(one, other);
}

/* The counts stay within a factor of two of each other, as those of the two usual forms are. */
static struct counts counts_for(uint32_t length)
{
    struct counts best = {1, 1};

    for (uint32_t inner = 1; inner * inner <= length; inner++) {
        for (struct counts next = {(inner + 1) / 2, inner}; next.outer <= 2 * inner; next.outer++) {
            if (distance(length_of(next), length) < distance(length_of(best), length))
                best = next;
        }
    }
    return best;
}

size_t sweep_add(struct job *job, const struct cpu_profile *profile,
                 const struct arguments *arguments)
{
    static const struct counts short_form = {5, 5};
    static const struct counts long_form = {12, 7};
    uint32_t depth = predictor_profiles[profile - cpu_profiles].depth;
    char *cmdline = attacker_cmdline(profile, TRAINING_HISTORY, arguments->rounds);
    size_t before = job->scenario_count;
    uint32_t last = 0;

    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        struct counts counts = counts_for(depth * fractions[i] / WHOLE_DEPTH);
        uint32_t length = length_of(counts);
        if (length == last || length == length_of(short_form) || length == length_of(long_form))
            continue;
        char *options = must_format("%s profile=%s bhb_counts=%u,%u", arguments->options,
                                    profile->name, counts.outer, counts.inner);
        attacker_add(job, cmdline, options, DEFENCE_BHB_LONG);
        free(options);
        last = length;
    }
    free(cmdline);
    return job->scenario_count - before;
}

void sweep_hide(struct report *report, size_t count)
{
    size_t kept = report->scenario_count - count;

    for (size_t i = kept; i < report->scenario_count; i++) {
        if (report_objection(&report->scenarios[i].check) != NULL)
            return;
    }
    report->scenario_count = kept;
    while (report->cell_count > 0 && report->cells[report->cell_count - 1].scenario >= kept)
        report->cell_count--;
}
