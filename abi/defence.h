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

#define X86_DEFENCE_COUNT DEFENCE_LOOP /* of the first release; a new one goes at the end */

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

/* What the policy has decided. It fills this in, and ring 0 reads it as it is. */
struct defences {
    enum defence flush;

    /* x86 */
    enum rsb_step rsb_step;
    uint8_t bhb_outer, bhb_inner; /* the counts of the BHB clear */
    uint32_t ibpb_command;        /* what to write to PRED_CMD; 0 if the CPU has no barrier */
    bool ibpb_fill;     /* the barrier leaves return predictions alone, so an RSB fill follows it */
    bool guest_barrier; /* issue the barrier when a CPU turns to another guest */
    uint32_t spec_ctrl; /* ring 0's value */
    bool legacy_ibrs;   /* its IBRS bit is written on every entry, and dropped for ring 3 */
    bool auto_ibrs;
    struct idle_state idle[IDLE_DEPTH_COUNT];

    /* arm64 */
    uint32_t loops;         /* the turns of DEFENCE_LOOP */
    uint32_t firmware_call; /* the function that DEFENCE_FIRMWARE calls */
};

#endif
