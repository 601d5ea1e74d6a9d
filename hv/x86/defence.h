/* The loader's decision, as far as this CPU allows. */
#ifndef HV_X86_DEFENCE_H
#define HV_X86_DEFENCE_H

#include "abi/boot.h"
#include "lib/speculation.h"
#include "lib/x86.h"

/* Both are fixed before a scenario's VMMs start. No call and no exit writes to them. */
extern struct spec_ctrl_msr {
    bool works;
    uint64_t guest_bits; /* those that the CPU lists and has been seen to accept */
} spec_ctrl_msr;
extern struct defences defences;

/* In ibpb.asm and bhb.asm. */
void write_ibpb(void);
void clear_bhb(void);
extern const uint8_t clear_bhb_end[];

/* In idle.asm. */
void sleep_until_interrupt(uint32_t hint, bool mwait, bool drop);

#endif
