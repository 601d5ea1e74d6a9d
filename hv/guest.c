#include "hv/guest.h"

#include "abi/lab.h"
#include "lib/format.h"

_Atomic uint32_t guests_running;

void thread_yield(void)
{
    struct cpu *cpu = this_cpu();
    stack_switch(&cpu->loaded->stack_pointer, cpu->stack_pointer);
}

int64_t thread_wait(struct thread *thread)
{
    thread->waiting = true;
    thread_yield();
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

void guest_end(struct guest *guest, enum vmm_stop how, uint8_t status, const char *reason)
{
    if (atomic_exchange(&guest->stopped, true))
        return;
    guest->how = how;
    guest->status = status;
    format(guest->reason, sizeof(guest->reason), "%s", reason);
    console_flush(&guest->console);
    if (guest->console.shared)
        log_line(LAB_LOG_GUEST "%u on CPU %u: %s", guest->index, guest->plan->cpu, reason);
    guests_running--;
    cpus_interrupt_others();
}

void guest_stop(enum vmm_stop how, uint8_t status, const char *reason)
{
    guest_end(this_cpu()->loaded->guest, how, status, reason);
    thread_yield();
    fatal("a stopped guest was run again");
}

void guest_fault(const char *pattern, ...)
{
    char reason[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, pattern);
    vformat(reason, sizeof(reason), pattern, arguments);
    va_end(arguments);
    guest_stop(VMM_STOP_FAULT, 0, reason);
}
