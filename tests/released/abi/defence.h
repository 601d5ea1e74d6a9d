/* The defences that the policy can choose, and the hypervisor carry out. */
#ifndef ABI_DEFENCE_H
#define ABI_DEFENCE_H

#include <stdbool.h>
#include <stdint.h>

enum defence {
    DEFENCE_NONE,

    /* x86: owed after a guest has run, and paid on the way to ring 3. */
    DEFENCE_BHB_SHORT,
    DEFENCE_BHB_LONG,
    DEFENCE_IBPB,

    /* arm64: paid on every entry from the guest. */
    DEFENCE_LOOP,
    DEFENCE_FIRMWARE,
    DEFENCE_CLRBHB,
    DEFENCE_COUNT,
};

#define X86_DEFENCE_COUNT DEFENCE_LOOP

/* What follows every VM exit, to keep the guest's return predictions away from ring 0. */
enum rsb_step {
    RSB_STEP_NONE,
    RSB_STEP_ONE_CALL,
    RSB_STEP_FILL,
    RSB_STEP_IBPB, /* "IBPB on VMEXIT", which takes the place of the fill */
};

enum idle_depth {
    IDLE_SHALLOW,
    IDLE_DEEP,
    IDLE_OFFLINE,
    IDLE_DEPTH_COUNT,
};

/* How a CPU sleeps. */
struct idle_state {
    bool mwait; /* or else HLT */
    uint8_t hint;
    bool drops_ibrs; /* if it is legacy IBRS */
};

#endif
