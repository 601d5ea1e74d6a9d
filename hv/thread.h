/* A thread of a VMM. It stays on one CPU. A VMM's first thread is the one that runs its guest. */
#ifndef HV_THREAD_H
#define HV_THREAD_H

#include "hv/arch.h"

#define THREAD_STACK_SIZE (12 * KIB)

/* Why the guest cannot be entered now. */
enum hold {
    HOLD_NO_STATE = 1 << 0,
    HOLD_TIMER = 1 << 1, /* it has gone off, and the VMM is yet to hear */
};

/*
 * Every entry from ring 3 pushes the VMM's registers into `frame`, and goes on down into `stack`.
 * So the entry code finds its thread from the stack pointer alone.
 */
struct thread {
    struct vcpu vcpu; /* first, so that one register can point at both */
    struct cpu *cpu;
    struct guest *guest;
    uint8_t holds;
    bool has_run;
    bool waiting;
    _Atomic bool woken;
    uint64_t deadline;

    uint64_t stack_pointer; /* while it does not run */
    _Alignas(16) uint8_t stack[THREAD_STACK_SIZE];
    struct frame frame;
};

/* NULL if the CPU is offline or full. */
struct thread *thread_start(struct guest *guest, struct cpu *cpu, uint64_t entry, uint64_t stack);

/* False, and nothing changes, if the CPU still has a thread to run. */
bool cpu_take_offline(struct cpu *cpu);

/* Sleeps until the timer or another thread wakes it, and returns the enum vmm_wake bits. */
int64_t thread_wait(struct thread *thread);
void threads_wake(struct cpu *cpu);

#endif
