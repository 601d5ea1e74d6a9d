/* From the measurements on a running kernel to the audit's verdict. */
#include "lab/audit/audit.h"
#include "lab/system/fail.h"

/*
 * The kernel's defence cannot be turned off for a control. So where the guest steers nothing, the
 * same training inside one process must show that the instrument would have seen it.
 */
static struct finding judge_training(const struct measurements *runs, size_t training)
{
    const struct run *guest = &runs->from_guest[training];
    struct finding finding = judge_run(guest, guest, &runs->untrained, runs->real_cpu);

    if (finding.verdict != VERDICT_STEERED)
        finding = judge_run(guest, &runs->in_process[training], &runs->untrained, runs->real_cpu);
    finding.has_cost = false; /* of one kind of trip against another */
    return finding;
}

void audit_judge(struct audit *audit, const struct measurements *runs)
{
    struct report_measured *measured = audit->report.measured = must_zeros(1, sizeof(*measured));
    bool steered = false;
    bool unsure = false;

    snprintf(measured->engine, sizeof(measured->engine), AUDIT_ON_KVM);
    judge(&measured->findings, &(struct runs){.control = runs->untrained}, runs->real_cpu);
    for (size_t training = 0; training < LAB_TRAINING_COUNT; training++) {
        const struct run *own = &runs->in_process[training];
        struct finding *cell = &measured->findings.cells[training][audit->claim.defence];

        if (!is_measured(training, DEFENCE_NONE))
            continue;
        audit->in_process[training] = judge_run(own, own, &runs->untrained, runs->real_cpu);
        *cell = judge_training(runs, training);
        steered |= cell->verdict == VERDICT_STEERED;
        unsure |= cell->verdict == VERDICT_INCONCLUSIVE;
    }
    if (steered && audit->claim.if_true != AUDIT_UNMITIGATED)
        audit->verdict = AUDIT_DOES_NOT_HOLD;
    else
        audit->verdict = unsure && !steered ? AUDIT_INCONCLUSIVE : audit->claim.if_true;
}
