/* Turns the loader's decision into settings of this CPU and of the assembly code. */
#ifndef HV_X86_DEFENCE_H
#define HV_X86_DEFENCE_H

#include "abi/boot.h"
#include "lib/speculation.h"
#include "lib/x86.h"

#define BHB_SHORT_OUTER 5
#define BHB_SHORT_INNER 5
#define BHB_LONG_OUTER  12
#define BHB_LONG_INNER  7

/* Fixed before a scenario's VMM starts. No call and no exit writes to it. */
struct defences {
    uint64_t spec_ctrl;    /* the host's value */
    uint32_t ibpb_command; /* 0 if this CPU has no barrier */
    bool ibpb_fill;
    uint8_t flush;    /* enum defence */
    uint8_t rsb_step; /* enum rsb_step */
    uint8_t bhb_outer;
    uint8_t bhb_inner;
};

extern struct defences defences;

/* In flush.asm and bhb.asm. */
void write_ibpb(void);
void clear_bhb(void);
extern const uint8_t clear_bhb_end[];

/* Returns false if the decision needs IBPB and the CPU refuses it. Then no flush is in force. */
bool defence_apply(const struct boot_decision *decision);

struct cpu;

/*
 * Between two guests, so that the first cannot steer the second or its VMM. A flush that a stopped
 * guest has left owing is paid here, since the next scenario may have another defence.
 */
void defence_change_guest(struct cpu *cpu);

#endif
