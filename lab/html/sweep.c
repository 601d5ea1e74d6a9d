#include "lab/html/sweep.h"

#include "lab/analysis/readings.h"
#include "lab/engine/attacker.h"
#include "lab/system/fail.h"

#include <stdlib.h>

#define WHOLE_DEPTH 16

/* Lengths in sixteenths of the history's depth. They lie closer where the verdict should turn. */
static const uint8_t fractions[] = {2, 4, 8, 11, 13, 14, 15, 16};

struct counts {
    uint32_t outer, inner;
};

/* The plot takes each length from the trace. These only aim at one. */
static uint32_t length_of(enum architecture architecture, struct counts counts)
{
    return architecture == ARCHITECTURE_ARM64 ? 2 * counts.outer * counts.inner - 1
                                              : bhb_branches(counts.outer, counts.inner);
}

static uint32_t distance(uint32_t one, uint32_t other)
{
    return MAX(one, other) - MIN(one, other);
}

/*
 * x86's counts stay within a factor of two of each other, as those of its two usual forms are,
 * until the inner loop would be a flat one.
 */
static struct counts counts_for(enum architecture architecture, uint32_t length)
{
    struct counts best = {1, 1};

    for (uint32_t inner = 1; inner * inner <= length && inner <= FLAT_LOOP_TURNS; inner++) {
        bool is_free = architecture == ARCHITECTURE_ARM64 || inner == FLAT_LOOP_TURNS;
        uint32_t most = is_free ? UINT8_MAX : 2 * inner;
        for (struct counts next = {(inner + 1) / 2, inner}; next.outer <= most; next.outer++) {
            if (distance(length_of(architecture, next), length) <
                distance(length_of(architecture, best), length))
                best = next;
        }
    }
    return best;
}

/* The matrix has run it already. */
static bool is_usual(const struct cpu_profile *profile, uint32_t length)
{
    struct decision decision;

    for (size_t i = 0; i < DEFENCE_COUNT && profile->facts.architecture == ARCHITECTURE_X86; i++) {
        struct counts usual = {defence_kinds[i].bhb_outer, defence_kinds[i].bhb_inner};
        if (usual.outer != 0 && length == length_of(ARCHITECTURE_X86, usual))
            return true;
    }
    return policy_decide(&decision, &profile->facts, "flush=loop") &&
           length == length_of(ARCHITECTURE_ARM64, (struct counts){decision.defences.loops, 1});
}

size_t sweep_add(struct job *job, const struct cpu_profile *profile,
                 const struct arguments *arguments)
{
    enum architecture architecture = profile->facts.architecture;
    enum defence clear = architecture == ARCHITECTURE_ARM64 ? DEFENCE_LOOP : DEFENCE_BHB_LONG;
    uint32_t depth = profile->predictor.depth;
    char *cmdline = attacker_cmdline(profile, LAB_TRAINING_HISTORY, arguments->rounds);
    size_t before = job->scenario_count;
    uint32_t last = 0;

    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        struct counts counts = counts_for(architecture, depth * fractions[i] / WHOLE_DEPTH);
        uint32_t length = length_of(architecture, counts);
        if (length == last || is_usual(profile, length))
            continue;
        char *options = must_format("%s profile=%s bhb_counts=%u,%u", arguments->options,
                                    profile_base(profile)->name, counts.outer, counts.inner);
        attacker_add(job, cmdline, options, clear);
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
        if (check_objection(&report->scenarios[i].check) != NULL)
            return;
    }
    report->scenario_count = kept;
    while (report->cell_count > 0 && report->cells[report->cell_count - 1].scenario >= kept)
        report->cell_count--;
}
