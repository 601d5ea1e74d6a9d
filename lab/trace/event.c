/* Stored traces contain these words, so a word may be added but never changed. */
#include "lab/trace/event.h"

const char *const mode_names[MODE_COUNT] = {
    [MODE_HOST_KERNEL] = "host-kernel",   [MODE_HOST_USER] = "host-user",
    [MODE_GUEST_KERNEL] = "guest-kernel", [MODE_GUEST_USER] = "guest-user",
    [MODE_FIRMWARE] = "firmware",
};

const char *const branch_kind_names[BRANCH_KIND_COUNT] = {
    [BRANCH_JUMP] = "jump",  [BRANCH_CONDITIONAL] = "cond",    [BRANCH_CALL] = "call",
    [BRANCH_RETURN] = "ret", [BRANCH_INDIRECT_JUMP] = "ijump", [BRANCH_INDIRECT_CALL] = "icall",
};

const char *const operation_names[OPERATION_COUNT] = {
    [OPERATION_CR3_WRITE] = "cr3-write",
    [OPERATION_FPU_SWITCH] = "fpu-switch",
    [OPERATION_RDMSR] = "rdmsr",
    [OPERATION_VMREAD] = "vmread",
    [OPERATION_VMWRITE] = "vmwrite",
    [OPERATION_VMLOAD] = "vmload",
    [OPERATION_VMSAVE] = "vmsave",
    [OPERATION_SLEEP] = "sleep",
    [OPERATION_CLRBHB] = "clrbhb",
    [OPERATION_MMU_OFF] = "mmu-off",
    [OPERATION_MMU_ON] = "mmu-on",
    [OPERATION_LFENCE] = "lfence",
    [OPERATION_SERIALISE] = "serialise",
    [OPERATION_IRET] = "iret",
    [OPERATION_DSB] = "dsb",
    [OPERATION_ISB] = "isb",
    [OPERATION_SB] = "sb",
};

const char *const scenario_flag_names[SCENARIO_FLAG_COUNT] = {
    "detailed",           "may-waste",      "legacy-ibrs",
    "guest-barrier",      "exit-barrier",   "sbpb",
    "claims-ibpb",        "claims-clear",   "claims-exit-barrier",
    "claims-legacy-ibrs", "claims-entry",   "claims-guest-barrier",
    "rare-ways",          "clear-by-shape", "stibp",
};
