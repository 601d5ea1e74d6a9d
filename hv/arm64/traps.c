/* Exceptions from the VMM and from EL2 itself. */
#include "hv/arm64/switch.h"
#include "hv/arm64/syndrome.h"
#include "hv/calls.h"
#include "hv/guest.h"
#include "hv/scheduler.h"
#include "hv/thread.h"
#include "lib/format.h"

#define CALL_REGISTER 8

static const char *name_of(uint64_t class)
{
    switch (class) {
    case CLASS_UNDEFINED:
        return "an undefined instruction";
    case CLASS_FLOAT:
        return "a fault for using the guest's floating-point or vector registers";
    case CLASS_SYSTEM_REGISTER:
        return "a trap on a system register that it does not have";
    case CLASS_FETCH_ABORT:
        return "an instruction abort";
    case CLASS_DATA_ABORT:
        return "a data abort";
    case CLASS_BREAKPOINT:
        return "a breakpoint";
    default:
        return "an exception";
    }
}

void describe_exception(char *text, size_t size, uint64_t cause)
{
    uint64_t syndrome = READ_SYSTEM(esr_el2);
    uint64_t pc = READ_SYSTEM(elr_el2);

    if (cause != CAUSE_SYNCHRONOUS) {
        format(text, size, "%s at 0x%lx", cause == CAUSE_SERROR ? "an SError" : "an interrupt", pc);
        return;
    }
    size_t length = format(text, size, "%s (syndrome 0x%lx) at 0x%lx", name_of(CLASS_OF(syndrome)),
                           syndrome, pc);
    if (CLASS_OF(syndrome) == CLASS_DATA_ABORT)
        format(text + length, size - length, ", touching 0x%lx", READ_SYSTEM(far_el2));
}

static OUT_OF_LINE void preempt_or_stop_vmm(uint64_t cause)
{
    char text[LOG_LINE_SIZE];

    if (cause == CAUSE_IRQ) {
        scheduler_yield();
        return;
    }
    describe_exception(text, sizeof(text), cause);
    guest_fault("the VMM took %s", text);
}

INLINE_ALL void handle_vmm_entry(struct frame *frame, uint64_t cause)
{
    struct thread *thread = (struct thread *)((uint8_t *)frame - offsetof(struct thread, frame));
    uint64_t *x = frame->x;

    if (UNLIKELY(cause != CAUSE_SYNCHRONOUS || CLASS_OF(READ_SYSTEM(esr_el2)) != CLASS_SVC))
        preempt_or_stop_vmm(cause);
    else
        x[0] = (uint64_t)handle_call(x[0], x[1], x[2], x[CALL_REGISTER], thread);
}

void handle_own_fault(void)
{
    fatal("the hypervisor took an exception (syndrome 0x%lx) at 0x%lx, touching 0x%lx",
          READ_SYSTEM(esr_el2), READ_SYSTEM(elr_el2), READ_SYSTEM(far_el2));
}
