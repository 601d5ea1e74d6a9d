/* A VMM's threads, and its calls that concern the guest's processor. */
#include "hv/thread.h"

#include "hv/arm64/main.h"
#include "hv/arm64/switch.h"
#include "hv/guest.h"
#include "hv/vmm_space.h"

#define GUEST_VMID BIT(48)

/* What stack_switch pops. */
struct parked {
    uint64_t x19_to_x29[11];
    const void *resume;
};

_Static_assert(sizeof(struct parked) == PARKED_SIZE, "layout.h is wrong");

void thread_prepare(struct thread *thread, uint64_t entry, uint64_t stack, uint64_t argument)
{
    struct parked *parked = (struct parked *)&thread->frame - 1;

    thread->frame = (struct frame){
        .x = {argument},
        .pc = entry,
        .pstate = PSTATE_EL0 | PSTATE_MASKED,
        .sp = stack,
    };
    parked->resume = to_vmm;
    thread->stack_pointer = (uint64_t)parked;
}

/* The VMM's code has just been copied into the pool, as data. */
void thread_create_state(struct thread *thread)
{
    if (thread != thread->guest->thread)
        return;
    cache_clean(boot_record->pool_start, boot_record->pool_end - boot_record->pool_start);
    thread->vcpu.vttbr = thread->guest->ram_tables | GUEST_VMID;
    world_reset_guest(&thread->vcpu);
    world_use_vmm();
}

/* A scenario has one guest, whose registers stay loaded whichever thread of its VMM runs. */
void thread_save_state(struct thread *thread)
{
    (void)thread;
}

void thread_load_state(struct thread *thread)
{
    (void)thread;
}

void thread_destroy_state(struct thread *thread)
{
    (void)thread;
}

/* ERET would go to any level that PSTATE names, so this check is all that keeps the VMM from EL2.
 */
static int64_t set_state(struct thread *thread)
{
    struct arm64_state state = thread->vcpu.record->state.arm64;
    uint64_t mode = state.pstate & PSTATE_MODE;

    if (mode != PSTATE_EL0 && mode != PSTATE_EL1T && mode != PSTATE_EL1H)
        return VMM_ERROR_INVALID;
    thread->vcpu.state = state;

    /* The guest starts with its caches off, and must see what the VMM has loaded through them. */
    if (thread->holds & HOLD_NO_STATE)
        cache_clean(VMM_RAM_AT, thread->guest->plan->ram_size);
    return VMM_OK;
}

int64_t vcpu_call(struct vcpu *vcpu, uint64_t call, uint64_t first, uint64_t second, uint64_t third)
{
    (void)second;
    (void)third;
    switch (call) {
    case VMM_CALL_GET_STATE:
        vcpu->record->state.arm64 = vcpu->state;
        return VMM_OK;
    case VMM_CALL_SET_STATE:
        return set_state((struct thread *)vcpu);
    case VMM_CALL_SKIP:
        if (first != INSTRUCTION_SIZE)
            return VMM_ERROR_INVALID;
        vcpu->state.pc += first;
        return VMM_OK;
    default:
        return VMM_ERROR_NO_CALL;
    }
}
