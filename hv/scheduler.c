/* Each CPU runs its own threads in turn, and sleeps when none of them can run. */
#include "hv/core.h"
#include "hv/memory.h"
#include "hv/vmm_space.h"

#define TURNS_PER_SECOND 100
#define MS_PER_SECOND    1000

/* A deep state is slow to leave, so it is kept for sleeps of a millisecond or more. */
#define DEEP_SLEEPS_PER_SECOND 1000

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

static bool can_run(const struct thread *thread)
{
    return !thread->guest->stopped &&
           (!thread->waiting || thread->woken || (thread->holds & HOLD_TIMER));
}

/* Stops a guest whose time is up. Returns when the scheduler must look again. */
static uint64_t check_limit(struct guest *guest, uint64_t started, uint64_t now)
{
    uint64_t end = started + guest->plan->limit_ms * (processors->ticks_per_second / MS_PER_SECOND);

    if (end > now)
        return end;
    guest_end(guest, VMM_STOP_HALTED, 0,
              "the guest or its VMM was still running at its time limit");
    return now;
}

/* Notes the timers that have gone off, and returns when the next one will. */
static uint64_t check_timers(struct cpu *cpu, uint64_t started, uint64_t now)
{
    uint64_t next = VMM_TIMER_NEVER;

    for (uint32_t i = 0; i < cpu->thread_count; i++) {
        struct thread *thread = cpu->threads[i];
        if (thread->deadline <= now) {
            thread->deadline = VMM_TIMER_NEVER;
            thread->holds |= HOLD_TIMER;
        }
        next = MIN(next, thread->deadline);
        if (thread->guest->plan->limit_ms != 0 && !thread->guest->stopped) {
            uint64_t end = check_limit(thread->guest, started, now);
            next = MIN(next, end);
        }
    }
    return next;
}

/* The first that can run, from `*turn` on, which it updates. */
static struct thread *pick(const struct cpu *cpu, uint32_t *turn)
{
    uint32_t count = cpu->thread_count;

    for (uint32_t tried = 0; tried < count; tried++, ++*turn) {
        *turn %= count;
        if (can_run(cpu->threads[*turn]))
            return cpu->threads[*turn];
    }
    return NULL;
}

static bool has_rival(const struct cpu *cpu, const struct thread *thread)
{
    for (uint32_t i = 0; i < cpu->thread_count; i++) {
        if (cpu->threads[i] != thread && can_run(cpu->threads[i]))
            return true;
    }
    return false;
}

/* The pending flag stays as it is: it belongs to the CPU, whichever VMM runs next. */
static void load(struct cpu *cpu, struct thread *thread)
{
    struct thread *last = cpu->loaded;

    if (last != NULL)
        thread_save_state(last);
    if (last == NULL || last->guest != thread->guest) {
        paging_switch(thread->guest->vmm_space);
        if (last != NULL)
            defence_change_guest();
    }
    if (thread->has_run)
        thread_load_state(thread);
    else
        thread_create_state(thread);
    thread->has_run = true;
    cpu->loaded = thread;
}

static void idle(const struct cpu *cpu, uint64_t ticks)
{
    bool is_long = ticks >= processors->ticks_per_second / DEEP_SLEEPS_PER_SECOND;
    enum idle_depth depth = cpu->offline ? IDLE_OFFLINE : is_long ? IDLE_DEEP : IDLE_SHALLOW;

    cpu_sleep(depth, cpu_has_online_sibling(cpu));
}

static void forget_threads(struct cpu *cpu)
{
    for (uint32_t i = 0; i < cpu->thread_count; i++) {
        if (cpu->threads[i]->has_run)
            thread_destroy_state(cpu->threads[i]);
    }
    cpu->loaded = NULL;
    paging_switch(NULL);
}

/* Whatever changes the answer also interrupts this CPU, so nothing is missed while it sleeps. */
void scheduler_run(struct cpu *cpu)
{
    uint32_t turn = 0;
    uint64_t turn_ends = 0;
    uint64_t started = clock_now();

    while (guests_running > 0) {
        uint64_t now = clock_now();
        uint64_t deadline = check_timers(cpu, started, now);
        bool turn_is_over = now >= turn_ends;

        turn += turn_is_over;
        struct thread *thread = pick(cpu, &turn);
        if (thread == NULL) {
            timer_set(deadline);
            idle(cpu, deadline - now);
            continue;
        }
        if (thread != cpu->loaded) {
            load(cpu, thread);
            turn_is_over = true;
        }
        if (turn_is_over)
            turn_ends = clock_now() + processors->ticks_per_second / TURNS_PER_SECOND;
        timer_set(has_rival(cpu, thread) ? MIN(deadline, turn_ends) : deadline);
        if (cpu->raises_nmis)
            cpu_raise_nmi(cpu);
        stack_switch(&cpu->stack_pointer, thread->stack_pointer);
    }
    timer_set(VMM_TIMER_NEVER);
    forget_threads(cpu);
}
