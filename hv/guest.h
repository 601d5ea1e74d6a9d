/* A guest together with its VMM's threads: they start and stop as one. */
#ifndef HV_GUEST_H
#define HV_GUEST_H

#include "hv/cpu.h"
#include "hv/log.h"

struct guest {
    const struct boot_guest *plan;
    uint32_t index; /* in its scenario */
    uint64_t *vmm_space;
    uint64_t ram_tables; /* physical */
    struct vmm_record *record;
    struct thread *thread; /* the one that runs the guest */
    struct console console;
    _Atomic bool loaded; /* the VMM has set its state */

    _Atomic bool stopped;
    enum vmm_stop how;
    uint8_t status;
    char reason[LOG_LINE_SIZE];
};

#define THREAD_STACK_SIZE (12 * KIB)

/* Why the guest cannot be entered now. */
enum hold {
    HOLD_NO_STATE = 1 << 0,
    HOLD_TIMER = 1 << 1, /* it has gone off, and the VMM is yet to hear */
};

/*
 * A thread of a VMM. It stays on one CPU. A VMM's first thread is the one that runs its guest.
 *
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

/* To the scheduler, after anything that may change what should run. It may come straight back. */
void thread_yield(void);

/* Sleeps until the timer or another thread wakes it, and returns the enum vmm_wake bits. */
int64_t thread_wait(struct thread *thread);
void threads_wake(struct cpu *cpu);

extern _Atomic uint32_t guests_running;

/* Stops any guest, unless it has stopped already. Its threads are not run again. */
void guest_end(struct guest *guest, enum vmm_stop how, uint8_t status, const char *reason);

/* Both stop the guest that this CPU is running, and every thread of its VMM. Others carry on. */
noreturn void guest_stop(enum vmm_stop how, uint8_t status, const char *reason);
noreturn void guest_fault(const char *pattern, ...) PRINTF_LIKE(1);

#endif
