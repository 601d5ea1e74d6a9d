#include "tests/guests/support/traps.h"

#include "tests/guests/support/check.h"

/* As trap_entry.asm leaves it. */
struct trap_frame {
    uint64_t vector, error_code, rip, cs, rflags, rsp, ss;
};

extern const uint64_t trap_entries[TRAP_VECTORS];
void trap_handle(struct trap_frame *frame);

volatile struct traps traps;

void trap_handle(struct trap_frame *frame)
{
    if (traps.on_interrupt != NULL &&
        (frame->vector == VECTOR_NMI || frame->vector >= VECTOR_EXCEPTION_COUNT)) {
        traps.on_interrupt(frame->vector, frame->rip);
        return;
    }
    if (frame->vector == VECTOR_DB) {
        if (traps.step_count == 0) {
            traps.first_step_dr6 = READ_REGISTER(dr6);
            traps.rflags = frame->rflags;
        }
        if (traps.on_debug_trap != NULL)
            traps.on_debug_trap();
        if (traps.step_count < STEPS_KEPT)
            traps.step_rip[traps.step_count] = frame->rip;
        traps.step_count++;
        return;
    }
    if (traps.resume == 0) {
        check_group("at 0x%lx with error code 0x%lx", frame->rip, frame->error_code);
        check("exception", frame->vector, NO_TRAP);
        guest_exit(check_report());
    }
    traps.vector = frame->vector;
    traps.error_code = frame->error_code;
    traps.rflags = frame->rflags;
    frame->rip = traps.resume;
}

void traps_init(void)
{
    static uint64_t idt[TRAP_VECTORS][2];
    const struct table_pointer pointer = {sizeof(idt) - 1, (uintptr_t)idt};

    for (size_t vector = 0; vector < COUNT_OF(idt); vector++)
        idt[vector][0] = gate_descriptor((uint16_t)READ_REGISTER(cs), trap_entries[vector]);
    __asm__ volatile("lidt %0" : : "m"(pointer) : "memory");
}
