#include "lab/report/matrix_shape.h"

#include <stdio.h>

const struct matrix_shape matrix_shapes[ARCHITECTURE_COUNT] = {
    [ARCHITECTURE_X86] =
        {
            .name_width = 11,
            .training_width = 13,
            .question =
                "Can a guest steer an indirect branch in its ring-3 VMM? It plants a target, or\n"
                "replays a branch history. On the way to ring 3 the hypervisor does nothing,\n"
                "clears the history (BHB), or drops the learnt targets (IBPB).\n",
            .vmm_level = "ring 3",
            .flushes = "flushes before ring 3",
            .note = "",
        },
    [ARCHITECTURE_ARM64] =
        {
            .name_width = 15,
            .training_width = 9,
            .question =
                "Can a guest steer an indirect branch in its VMM at EL0? It replays a branch\n"
                "history, or evicts a branch's status (BSE). On entry from the guest the\n"
                "hypervisor does nothing, runs a loop of branches, or calls the firmware.\n",
            .vmm_level = "EL0",
            .flushes = "defences on entry from the guest",
            .note =
                "The bse rows are an illustration of the published outcome, which concerns a\n"
                "privileged victim. The model's rule is a guess at the cause, and no evidence.\n",
        },
};

bool matrix_has_cell(const struct cpu_profile *profile, enum defence defence)
{
    struct decision decision;
    char option[32];

    snprintf(option, sizeof(option), "flush=%s", defence_kinds[defence].name);
    return defence_is_compared(defence, profile->facts.architecture) &&
           policy_decide(&decision, &profile->facts, option) && decision.defences.flush == defence;
}
