/* Everything that belongs to one physical CPU. */
#ifndef HV_CPU_H
#define HV_CPU_H

#include "hv/x86/tables.h"
#include "hv/x86/traps.h"
#include "hv/x86/vcpu.h"

#define CPU_STACK_SIZE (16 * KIB)

/*
 * Every entry from ring 3 pushes the VMM's registers into `frame`, and goes on down into `stack`.
 * So the entry code finds its struct cpu from RSP alone, and needs neither GS nor an MSR.
 */
struct cpu {
    struct vcpu vcpu;   /* first, so that one register can point at both */
    bool flush_pending; /* a guest has run here since the last flush */
    struct tss tss;

    _Alignas(16) uint8_t stack[CPU_STACK_SIZE];
    struct frame frame;
};

#endif
