#include "lib/policy/trainings.h"

const struct training trainings[LAB_TRAINING_COUNT] = {
    [LAB_TRAINING_TARGET] = {"target", .architectures = ON_X86},
    [LAB_TRAINING_HISTORY] = {"history", ON_X86 | ON_ARM64, .needs_depth = true},
    [LAB_TRAINING_NONE] = {"none", ON_X86, .is_control = true},
    [LAB_TRAINING_BSE] = {"bse", ON_ARM64, .note = "an illustration of the published outcome"},
    [LAB_TRAINING_TARGET_RING0] = {"target-ring0", ON_X86, .in_ring0 = true},
    [LAB_TRAINING_SIBLING] = {"sibling", ON_X86, .on_sibling = true},
};
