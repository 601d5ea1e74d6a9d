/* What changes in the processor when it turns from one thread to another. */
#include "hv/thread.h"

#include "hv/cpu.h"
#include "hv/guest.h"
#include "hv/x86/backend.h"
#include "hv/x86/guest_fpu.h"
#include "hv/x86/guest_msr.h"

#define CALLEE_SAVED_COUNT 6

/* What stack_switch pops. */
struct parked {
    uint64_t registers[CALLEE_SAVED_COUNT];
    const void *resume;
};

/* The VMM's stack is as a call would leave it, with room for a return address. */
void thread_prepare(struct thread *thread, uint64_t entry, uint64_t stack, uint64_t argument)
{
    struct parked *parked = (struct parked *)(thread->stack + sizeof(thread->stack)) - 1;

    thread->frame = (struct frame){
        .rdi = argument,
        .rip = entry,
        .cs = SELECTOR_USER_CODE,
        .rflags = RFLAGS_ALWAYS | RFLAGS_IF,
        .rsp = stack - sizeof(uint64_t),
        .ss = SELECTOR_USER_DATA,
    };
    parked->resume = to_ring3;
    thread->stack_pointer = (uint64_t)parked;
}

void thread_save_state(struct thread *thread)
{
    struct live_registers *live = &thread->vcpu.live;

    guest_fpu_save(&live->fpu);
    guest_msr_save(live->msrs);
    live->cr2 = READ_REGISTER(cr2);
    live->dr0 = READ_REGISTER(dr0);
    live->dr1 = READ_REGISTER(dr1);
    live->dr2 = READ_REGISTER(dr2);
    live->dr3 = READ_REGISTER(dr3);
    live->dr6 = READ_REGISTER(dr6);
}

static void load_registers(struct thread *thread)
{
    const struct live_registers *live = &thread->vcpu.live;

    thread->cpu->arch.tss.rsp[0] = (uint64_t)(&thread->frame + 1);
    load_segments();
    guest_fpu_load(&live->fpu);
    guest_msr_load(live->msrs);
    WRITE_REGISTER(cr2, live->cr2);
    WRITE_REGISTER(dr0, live->dr0);
    WRITE_REGISTER(dr1, live->dr1);
    WRITE_REGISTER(dr2, live->dr2);
    WRITE_REGISTER(dr3, live->dr3);
    WRITE_REGISTER(dr6, live->dr6);
}

void thread_load_state(struct thread *thread)
{
    load_registers(thread);
    backend_load(&thread->vcpu);
}

void thread_create_state(struct thread *thread)
{
    vcpu_reset(&thread->vcpu);
    load_registers(thread);
    backend_create(&thread->vcpu, thread->guest->ram_tables);
    backend_load_msrs(&thread->vcpu);
}

void thread_destroy_state(struct thread *thread)
{
    backend_destroy(&thread->vcpu);
}
