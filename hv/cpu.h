/* Everything that belongs to one physical CPU. Others only add threads, park it, and look. */
#ifndef HV_CPU_H
#define HV_CPU_H

#include "hv/arch.h"

#include <stdatomic.h>

#define CPU_STACK_SIZE  (8 * KIB)
#define CACHE_LINE_SIZE 64

struct cpu {
    bool flush_pending; /* a guest has run here since the last flush */
    _Atomic bool offline;
    _Atomic bool raises_nmis; /* see VMM_CALL_NMIS */

    _Atomic uint32_t thread_count; /* it only grows during a scenario */
    struct thread *threads[VMM_MAX_THREADS];
    struct thread *loaded; /* the one that runs, or ran last */

    struct arch_cpu arch;
    uint64_t stack_pointer; /* the scheduler's, while a thread runs */
    _Alignas(CACHE_LINE_SIZE) uint8_t stack[CPU_STACK_SIZE];
};

extern struct cpu cpus[VMM_MAX_CPUS];

/* What the loader handed over, and the part of it that lists the CPUs. */
extern const struct boot_record *boot_record;
extern const struct boot_processors *processors;

static inline uint32_t cpu_number(const struct cpu *cpu)
{
    return (uint32_t)(cpu - cpus);
}

bool cpu_has_online_sibling(const struct cpu *cpu);

/* Makes every other CPU look again at what it has to do. */
void cpus_interrupt_others(void);

/* A spin lock. Its holder is never interrupted, as the hypervisor runs with interrupts off. */
static inline void lock(atomic_flag *held)
{
    while (atomic_flag_test_and_set(held))
        spin_pause();
}

static inline void unlock(atomic_flag *held)
{
    atomic_flag_clear(held);
}

#endif
