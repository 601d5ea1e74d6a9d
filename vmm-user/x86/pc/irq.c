#include "vmm-user/x86/pc/irq.h"

#include "vmm-user/halt.h"
#include "vmm-user/timer.h"
#include "vmm-user/x86/cpu/state.h"
#include "vmm-user/x86/pc/ioapic.h"
#include "vmm-user/x86/pc/lapic.h"
#include "vmm-user/x86/pc/layout.h"
#include "vmm-user/x86/pc/pic.h"

void irq_set(uint8_t irq, bool level)
{
    pic_set_line(irq, level);
    ioapic_set_pin(irq == PC_IRQ_PIT ? PC_PIN_PIT : irq, level);
}

static bool from_pic(uint8_t *vector)
{
    return lapic_passes_pic() && pic_pending(vector);
}

/* If the guest cannot take it yet, the controller keeps it, and an exit follows once it can. */
static bool inject(uint8_t vector)
{
    int64_t result = vmm_call(VMM_CALL_INTERRUPT, vector, 0, 0);

    if (result != VMM_ERROR_BUSY)
        vmm_require(result, "deliver an interrupt");
    return result == VMM_OK;
}

static bool pending(uint8_t *vector)
{
    return from_pic(vector) || lapic_pending(vector);
}

void irq_deliver(void)
{
    uint8_t vector;

    /* The second offer is refused, and so asks for the exit at which the next one can go in. */
    while (pending(&vector) && inject(vector)) {
        if (from_pic(&vector))
            pic_acknowledge();
        else
            lapic_acknowledge(vector);
    }
}

/* Console input is found by a timer too, so only a timer can start an interrupt. */
static enum wake_state can_wake(void)
{
    uint8_t vector;

    if (!(vmm_get_state()->rflags & RFLAGS_IF))
        return WAKE_NEVER;
    if (pending(&vector))
        return WAKE_NOW;
    return timers_pending() ? WAKE_LATER : WAKE_NEVER;
}

void irq_attach(void)
{
    pic_attach();
    ioapic_attach();
    lapic_attach();
    halt_add_waker(can_wake);
}
