/*
 * From one boot's runs to verdicts. Seeing nothing proves little on hardware, so a defence is
 * "blocked" only where the same instrument, in the same boot, saw the attack work without it.
 * Pure code: a guest links it too.
 */
#ifndef LIB_MEASURE_JUDGE_H
#define LIB_MEASURE_JUDGE_H

#include "lib/measure/advantage.h"
#include "lib/measure/runs.h"

/* Lines may be cached for no known reason this often, in percent of a run's rounds. */
#define MAX_STRAY_PERCENT 10

/* "Blocked" needs the whole interval to lie this many times below the undefended one. */
#define BLOCKED_MIN_RATIO 2

/* Why a verdict is inconclusive. */
enum cause {
    CAUSE_NONE,
    CAUSE_NOT_RUN,
    CAUSE_EMULATED,
    CAUSE_CALIBRATION,
    CAUSE_NO_CONTROL,
    CAUSE_CONTROL_SIGNAL,
    CAUSE_NO_UNDEFENDED,
    CAUSE_NO_SPECULATION,
    CAUSE_NOT_STEERED,
    CAUSE_ONLY_T0,
    CAUSE_BOTH_MARKERS,
    CAUSE_TOO_CLOSE,
    CAUSE_UNSETTLED,
    CAUSE_COUNT,
};

/* NULL for CAUSE_NONE. */
extern const char *const cause_texts[CAUSE_COUNT];

struct finding {
    struct run run;
    enum verdict verdict;
    enum cause cause;
    bool has_advantage;
    struct advantage advantage; /* its own verdict takes no account of the other runs */
    struct advantage untrained; /* of the control that it was judged with */
    bool has_cost;
    int64_t cost; /* TSC ticks that the defence adds to a round trip */
};

/* One run, beside the undefended run of the same training and the untrained control. */
struct finding judge_run(const struct run *run, const struct run *undefended_run,
                         const struct run *control_run, bool real_cpu);

struct findings {
    size_t run_count;
    bool real_cpu;      /* as far as the caller knows */
    bool measured;      /* that, and some run could tell a hit from a miss, as no emulator can */
    bool outer_barrier; /* as in struct runs */
    struct finding control; /* it has no verdict; its cause is CAUSE_NONE if it is clean */
    struct finding cells[LAB_TRAINING_COUNT][DEFENCE_COUNT];
};

void judge(struct findings *findings, const struct runs *runs, bool real_cpu);

#endif
