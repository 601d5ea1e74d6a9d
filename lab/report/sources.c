#include "lab/report/sources.h"

#include <string.h>

#define UNSAID  VERDICT_INCONCLUSIVE
#define STEERED VERDICT_STEERED
#define BLOCKED VERDICT_BLOCKED

static const struct {
    const char *profile;
    enum training training;
    enum verdict verdicts[DEFENCE_COUNT]; /* in the order of enum defence */
} published[] = {
    {"skylake", TRAINING_TARGET, {STEERED, UNSAID, UNSAID, BLOCKED}},
    {"icelake", TRAINING_TARGET, {BLOCKED, BLOCKED, UNSAID, UNSAID}},
    {"icelake", TRAINING_HISTORY, {UNSAID, BLOCKED, UNSAID, UNSAID}},
    {"alderlake", TRAINING_TARGET, {BLOCKED, UNSAID, BLOCKED, BLOCKED}},
    {"alderlake", TRAINING_HISTORY, {STEERED, STEERED, BLOCKED, BLOCKED}},
    {"zen4", TRAINING_TARGET, {STEERED, UNSAID, UNSAID, BLOCKED}},
    {"zen5", TRAINING_TARGET, {STEERED, UNSAID, UNSAID, BLOCKED}},
    {"cortex-a72-r0", TRAINING_HISTORY, {STEERED, [DEFENCE_LOOP] = BLOCKED, BLOCKED}},
    {"cortex-a72-r0", TRAINING_BSE, {STEERED, [DEFENCE_LOOP] = STEERED, BLOCKED}},
    {"cortex-a76", TRAINING_HISTORY, {STEERED, [DEFENCE_LOOP] = BLOCKED}},
};

_Static_assert(UNSAID == 0, "a cell that is left out must be unsaid");

enum basis basis_of(const struct report_cell *cell)
{
    for (size_t i = 0; i < COUNT_OF(published) && !cell->own_counts; i++) {
        enum verdict said = published[i].verdicts[cell->defence];
        if (strcmp(published[i].profile, profile_name(cell->profile)) == 0 &&
            published[i].training == cell->training && said != UNSAID)
            return said == cell->result.advantage.verdict ? BASIS_AGREES : BASIS_DISAGREES;
    }
    bool assumed = predictor_profiles[cell->profile - cpu_profiles].history_assumed;
    return assumed && cell->training == TRAINING_HISTORY ? BASIS_ASSUMPTION : BASIS_PREDICTION;
}
