/* The loader's decision, as far as this CPU allows, in the form that the assembly code reads. */
#ifndef HV_X86_DEFENCE_H
#define HV_X86_DEFENCE_H

#include "abi/boot.h"
#include "lib/speculation.h"
#include "lib/x86.h"

#define BHB_SHORT_OUTER 5
#define BHB_SHORT_INNER 5
#define BHB_LONG_OUTER  12
#define BHB_LONG_INNER  7

/* Fixed before a scenario's VMMs start. No call and no exit writes to it. */
struct defences {
    uint64_t guest_spec_ctrl_bits; /* those that the CPU lists and has been seen to accept */
    uint32_t spec_ctrl;            /* ring 0's value */
    bool has_spec_ctrl;
    bool legacy_ibrs;
    bool auto_ibrs;
    bool guest_barrier;
    uint32_t ibpb_command; /* 0 if this CPU has no barrier */
    bool ibpb_fill;
    uint8_t flush;    /* enum defence */
    uint8_t rsb_step; /* enum rsb_step */
    uint8_t bhb_outer;
    uint8_t bhb_inner;
    struct idle_state idle[IDLE_DEPTH_COUNT];
};

extern struct defences defences;

/* In flush.asm and bhb.asm. */
void write_ibpb(void);
void clear_bhb(void);
extern const uint8_t clear_bhb_end[];

/* In idle.asm. */
void sleep_until_interrupt(uint32_t hint, bool mwait, bool drop);

#endif
