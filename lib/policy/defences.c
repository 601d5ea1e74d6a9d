#include "lib/policy/defences.h"

#define BY_CLEAR "Mitigation: Clear BHB before exit to userspace"
#define BY_IBPB  "Mitigation: IBPB before exit to userspace"

const char *const architecture_names[ARCHITECTURE_COUNT] = {
    [ARCHITECTURE_X86] = "x86",
    [ARCHITECTURE_ARM64] = "arm64",
};

const struct defence_kind defence_kinds[DEFENCE_COUNT] = {
    [DEFENCE_NONE] = {"none", .architectures = ON_X86 | ON_ARM64},
    [DEFENCE_BHB_SHORT] = {"bhb-short", BY_CLEAR, ON_X86, .bhb_outer = 5, .bhb_inner = 5},
    [DEFENCE_BHB_LONG] = {"bhb-long", BY_CLEAR, ON_X86, .bhb_outer = 12, .bhb_inner = 7},
    [DEFENCE_IBPB] = {"ibpb", BY_IBPB, .architectures = ON_X86},
    [DEFENCE_LOOP] = {"loop", .architectures = ON_ARM64},
    [DEFENCE_FIRMWARE] = {"firmware", .architectures = ON_ARM64},
    [DEFENCE_CLRBHB] = {"clrbhb", .architectures = ON_ARM64, .not_compared = true},
};
