/* The run loop: enter the guest until an exit needs the VMM. */
#include "hv/core.h"

static OUT_OF_LINE int64_t held(struct thread *thread)
{
    if (thread->holds & HOLD_NO_STATE)
        return VMM_ERROR_INVALID;
    thread->holds &= (uint8_t)~HOLD_TIMER;
    thread->vcpu.record->exit.kind = VMM_EXIT_TIMER;
    return VMM_OK;
}

static OUT_OF_LINE void serve_interrupt(void)
{
    interrupts_take();
    thread_yield();
}

INLINE_ALL int64_t run_guest(struct thread *thread)
{
    while (LIKELY(thread->holds == 0)) {
        enum exit_outcome outcome;

        /*
         * Noted before the guest runs, so that no path out of this loop can forget it, and again
         * after an interrupt, when another thread may have had the CPU and paid the flush.
         */
        thread->cpu->flush_pending = flush_is_selected();
        do
            outcome = vcpu_run(&thread->vcpu);
        while (outcome == OUTCOME_SERVED);

        if (LIKELY(outcome == OUTCOME_FOR_VMM))
            return VMM_OK;
        serve_interrupt();
    }
    return held(thread);
}
