/* The three answers that `airlock try` gives for a routine. */
#ifndef LAB_TRY_TRIAL_H
#define LAB_TRY_TRIAL_H

#include "lab/arguments/arguments.h"
#include "lab/report/report.h"
#include "lib/measure/cpu_name.h"

struct trial {
    const char *path;

    /* Observed: held against each of the usual clears, the first run that the checker objects to,
     * or the last. */
    struct check checks[DEFENCE_COUNT];

    struct report modelled;

    struct cpu_name cpu;
    struct finding measured; /* history training */
};

static inline bool is_bhb_clear(size_t defence)
{
    return defence_kinds[defence].bhb_outer != 0;
}

void trial_run(struct trial *trial, const char *path, const struct arguments *arguments);

void trial_print_text(const struct trial *trial);
void trial_print_json(const struct trial *trial);

#endif
