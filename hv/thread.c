#include "hv/thread.h"

#include "hv/cpu.h"
#include "hv/guest.h"
#include "hv/lock.h"
#include "hv/pages.h"
#include "hv/scheduler.h"
#include "hv/vmm_space.h"

/* Keeps a CPU from gaining a thread and going offline at once. */
static atomic_flag placing = ATOMIC_FLAG_INIT;

struct thread *thread_start(struct guest *guest, struct cpu *cpu, uint64_t entry, uint64_t stack)
{
    struct thread *thread = NULL;

    lock(&placing);
    if (!cpu->offline && cpu->thread_count < VMM_MAX_THREADS) {
        thread = pages_take(sizeof(*thread));
        thread->vcpu.record = guest->record;
        thread->cpu = cpu;
        thread->guest = guest;
        thread->holds = HOLD_NO_STATE;
        thread->deadline = VMM_TIMER_NEVER;
        thread_prepare(thread, entry, stack, VMM_START_AT);
        cpu->threads[cpu->thread_count] = thread;
        cpu->thread_count++;
    }
    unlock(&placing);
    return thread;
}

bool cpu_take_offline(struct cpu *cpu)
{
    bool unused = true;

    lock(&placing);
    for (uint32_t i = 0; i < cpu->thread_count; i++)
        unused = unused && cpu->threads[i]->guest->stopped;
    cpu->offline = unused;
    unlock(&placing);
    return unused;
}

int64_t thread_wait(struct thread *thread)
{
    thread->waiting = true;
    scheduler_yield();
    thread->waiting = false;

    int64_t causes = (thread->holds & HOLD_TIMER ? VMM_WAKE_TIMER : 0) |
                     (atomic_exchange(&thread->woken, false) ? VMM_WAKE_CALL : 0);
    thread->holds &= (uint8_t)~HOLD_TIMER;
    return causes;
}

void threads_wake(struct cpu *cpu)
{
    for (uint32_t i = 0; i < cpu->thread_count; i++)
        cpu->threads[i]->woken = true;
}
