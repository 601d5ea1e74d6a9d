/* The runs of the native check. */
#include "lab/measure/measure.h"
#include "lab/measure/native.h"

static struct event measured(uint32_t training, enum defence defence)
{
    struct stand_in clear = {.bhb_outer = defence_kinds[defence].bhb_outer,
                             .bhb_inner = defence_kinds[defence].bhb_inner};

    return (struct event){.kind = EVENT_MEASURED,
                          .measured = {training, defence, native_run(training, clear)}};
}

size_t measure_natively(struct event events[NATIVE_MAX_EVENTS])
{
    struct cpu_facts facts = {.smt_active = false};
    size_t count = 0;

    cpu_facts_read(&facts);
    events[count++] = (struct event){.kind = EVENT_MACHINE,
                                     .machine = {cpu_name_read(), profile_nearest(&facts)}};
    events[count++] = measured(LAB_TRAINING_NONE, DEFENCE_NONE);
    for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
        bool unprivileged = defence == DEFENCE_NONE || defence_kinds[defence].bhb_outer != 0;

        for (uint32_t training = 0; training < LAB_TRAINING_COUNT; training++) {
            if (unprivileged && is_measured(training, defence))
                events[count++] = measured(training, defence);
        }
    }
    return count;
}
