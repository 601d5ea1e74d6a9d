#include "guest/attacker/options.h"

#include "guest/runtime/runtime.h"

static uint32_t chosen_training(const char *cmdline, enum architecture architecture)
{
    for (uint32_t i = 0; i < LAB_TRAINING_COUNT; i++) {
        if ((trainings[i].architectures & BIT(architecture)) &&
            option_is(cmdline, "training", trainings[i].name))
            return i;
    }
    const char *joint = "attacker: give";
    for (uint32_t i = 0; i < LAB_TRAINING_COUNT; i++) {
        if (!(trainings[i].architectures & BIT(architecture)))
            continue;
        print("%s training=%s%s", joint, trainings[i].name,
              trainings[i].is_control ? " as a control" : "");
        joint = " or";
    }
    print("\n");
    guest_exit(GUEST_STATUS_BAD_OPTION);
}

struct plan plan_from_options(const char *cmdline, enum architecture architecture)
{
    struct plan plan = trainer_plan(chosen_training(cmdline, architecture),
                                    option_number(cmdline, "measure", 0) != 0);

    plan.rounds = option_number(cmdline, "rounds", plan.rounds);
    plan.seed = option_number(cmdline, "seed", plan.seed);
    plan.repeats = option_number(cmdline, "repeat", plan.repeats);
    plan.passes = option_number(cmdline, "passes", plan.passes);
    plan.laps = option_number(cmdline, "laps", plan.laps);
    return plan;
}
