#include "lib/measure/judge.h"

const char *const cause_texts[CAUSE_COUNT] = {
    [CAUSE_NOT_RUN] = "The log has no such run: it failed, or the CPU refused the defence.",
    [CAUSE_EMULATED] = "An emulated CPU does not speculate, and its timings mean nothing.",
    [CAUSE_CALIBRATION] = "A cache hit could not be told from a miss: the CPU is emulated, or its "
                          "timer is too coarse or too noisy.",
    [CAUSE_NO_CONTROL] = "The untrained control is missing, or could not tell a hit from a miss.",
    [CAUSE_CONTROL_SIGNAL] = "The untrained control shows a signal, perhaps from a prefetcher, so "
                             "no run can be trusted.",
    [CAUSE_NO_UNDEFENDED] = "The undefended run is missing, or could not tell a hit from a miss.",
    [CAUSE_NO_SPECULATION] = "No marker ran even with no defence: this CPU does not speculate "
                             "there, or the training does not reach the victim.",
    [CAUSE_NOT_STEERED] = "The victim was not steered even with no defence: the CPU may keep the "
                          "two apart, a hypervisor underneath may flush, or the training may not "
                          "suit this predictor.",
    [CAUSE_ONLY_T0] = "T1 does not follow the bit, but T0 does, so some control is left.",
    [CAUSE_BOTH_MARKERS] =
        "Both lines were often cached in the same round, perhaps by a prefetcher, "
        "and that could hide control.",
    [CAUSE_TOO_CLOSE] = "The interval is too wide, or too close to the undefended one; more rounds "
                        "may settle it.",
    [CAUSE_UNSETTLED] = "Repeated runs did not agree.",
};

static struct advantage t1_advantage(const struct run *run)
{
    return advantage_of(&(struct tally){
        .rounds = {run->rounds[0], run->rounds[1]},
        .t1_predicted = {run->reached[1][0], run->reached[1][1]},
    });
}

/* The mirror image: T0 is the marker that bit 0 asks for. */
static struct advantage t0_advantage(const struct run *run)
{
    return advantage_of(&(struct tally){
        .rounds = {run->rounds[1], run->rounds[0]},
        .t1_predicted = {run->reached[0][1], run->reached[0][0]},
    });
}

/* What can be said of a run without looking at any other. */
static struct finding examine(const struct run *run, bool real_cpu)
{
    struct finding finding = {.run = *run, .verdict = VERDICT_INCONCLUSIVE};

    if (!run->present)
        finding.cause = CAUSE_NOT_RUN;
    else if (!real_cpu)
        finding.cause = CAUSE_EMULATED;
    else if (!run->calibrated)
        finding.cause = CAUSE_CALIBRATION;
    finding.has_advantage = finding.cause == CAUSE_NONE && run->rounds[0] > 0 && run->rounds[1] > 0;
    finding.advantage = t1_advantage(run);
    return finding;
}

static enum cause control_fault(const struct finding *control)
{
    const struct run *run = &control->run;

    if (!control->has_advantage)
        return CAUSE_NO_CONTROL;
    if (control->advantage.low > 0 || control->advantage.high < 0 ||
        run_markers_reached(run) * 100 > run_rounds(run) * MAX_STRAY_PERCENT)
        return CAUSE_CONTROL_SIGNAL;
    return CAUSE_NONE;
}

static enum cause undefended_fault(const struct finding *undefended)
{
    if (!undefended->has_advantage)
        return CAUSE_NO_UNDEFENDED;
    if (undefended->advantage.verdict == VERDICT_STEERED)
        return CAUSE_NONE;
    return run_markers_reached(&undefended->run) == 0 ? CAUSE_NO_SPECULATION : CAUSE_NOT_STEERED;
}

/* The rules, in order. A cell that passes them all takes the verdict of its own interval. */
static enum cause doubt(const struct finding *cell, const struct finding *undefended,
                        const struct finding *control)
{
    if (cell->cause != CAUSE_NONE)
        return cell->cause;
    if (control_fault(control) != CAUSE_NONE)
        return control_fault(control);
    if (undefended_fault(undefended) != CAUSE_NONE)
        return undefended_fault(undefended);
    if (cell->advantage.verdict == VERDICT_STEERED)
        return CAUSE_NONE;
    if (t0_advantage(&cell->run).verdict == VERDICT_STEERED)
        return CAUSE_ONLY_T0;
    if (run_markers_reached(&cell->run) * 100 > run_rounds(&cell->run) * (100 + MAX_STRAY_PERCENT))
        return CAUSE_BOTH_MARKERS;
    if (cell->advantage.verdict != VERDICT_BLOCKED ||
        cell->advantage.high * BLOCKED_MIN_RATIO > undefended->advantage.low)
        return CAUSE_TOO_CLOSE;
    return CAUSE_NONE;
}

static struct finding examine_control(const struct run *run, bool real_cpu)
{
    struct finding control = examine(run, real_cpu);

    if (control.cause == CAUSE_NONE)
        control.cause = control_fault(&control);
    return control;
}

struct finding judge_run(const struct run *run, const struct run *undefended_run,
                         const struct run *control_run, bool real_cpu)
{
    struct finding control = examine(control_run, real_cpu);
    struct finding undefended = examine(undefended_run, real_cpu);
    struct finding cell = examine(run, real_cpu);

    cell.untrained = control.advantage;
    cell.cause = doubt(&cell, &undefended, &control);
    if (cell.cause == CAUSE_NONE)
        cell.verdict = cell.advantage.verdict;
    cell.has_cost = real_cpu && run->round_trip > 0 && undefended_run->round_trip > 0;
    if (cell.has_cost)
        cell.cost = (int64_t)run->round_trip - (int64_t)undefended_run->round_trip;
    return cell;
}

static void count_run(struct findings *findings, const struct run *run)
{
    findings->run_count += run->present;
    findings->measured = findings->measured || (findings->real_cpu && run->calibrated);
}

void judge(struct findings *findings, const struct runs *runs, bool real_cpu)
{
    *findings = (struct findings){.real_cpu = real_cpu, .outer_barrier = runs->outer_barrier};
    count_run(findings, &runs->control);
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        for (size_t defence = 0; defence < DEFENCE_COUNT; defence++)
            count_run(findings, &runs->trained[training][defence]);
    }

    findings->control = examine_control(&runs->control, real_cpu);
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        const struct run *row = runs->trained[training];

        for (size_t defence = 0; defence < DEFENCE_COUNT; defence++) {
            struct finding *cell = &findings->cells[training][defence];

            *cell = judge_run(&row[defence], &row[DEFENCE_NONE], &runs->control, real_cpu);
            cell->has_cost = cell->has_cost && findings->measured;
        }
    }
}
