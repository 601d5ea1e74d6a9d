/* Interrupts and exceptions, from ring 3 and from ring 0. */
#include "hv/guest.h"
#include "hv/x86/host.h"
#include "lib/format.h"

static const char *const trap_names[VECTOR_EXCEPTION_COUNT] = {
    [VECTOR_DE] = "a divide error",
    [VECTOR_DB] = "a debug trap",
    [VECTOR_UD] = "an invalid opcode",
    [VECTOR_NM] = "a fault for using the guest's floating-point or vector registers",
    [VECTOR_DF] = "a double fault",
    [VECTOR_NP] = "a segment fault",
    [VECTOR_SS] = "a stack fault",
    [VECTOR_GP] = "a general protection fault",
    [VECTOR_PF] = "a page fault",
    [VECTOR_MC] = "a machine check",
};

static bool may_fault(uint64_t rip)
{
    const uint8_t *next = (const uint8_t *)rip + WRMSR_LENGTH;
    return next == wrmsr_accepted || next == spec_ctrl_accepted;
}

void handle_trap(struct frame *frame, uint64_t vector, uint64_t error_code)
{
    char text[LOG_LINE_SIZE];

    /* An interrupt only makes the scheduler look again. Ring 0 goes there by itself. */
    if (vector == TRAP_INTERRUPT) {
        apic_end_interrupt();
        if (frame->cs == SELECTOR_USER_CODE)
            thread_yield();
        return;
    }
    /* Unless it comes from fatal(), an NMI only interrupts, and whatever was owed stays owed. */
    if (vector == VECTOR_NMI) {
        halt_if_another_failed();
        return;
    }
    if (vector == VECTOR_GP && frame->cs == SELECTOR_KERNEL_CODE && may_fault(frame->rip)) {
        frame->rip = (uint64_t)wrmsr_refused;
        return;
    }

    size_t length = format(text, sizeof(text), "%s (vector %lu, error code 0x%lx) at 0x%lx",
                           trap_names[vector] ? trap_names[vector] : "an exception", vector,
                           error_code, frame->rip);
    if (vector == VECTOR_PF)
        format(text + length, sizeof(text) - length, ", touching 0x%lx", READ_REGISTER(cr2));

    if (frame->cs == SELECTOR_USER_CODE && vector != VECTOR_MC && vector != VECTOR_DF)
        guest_fault("the VMM took %s", text);
    fatal("the hypervisor took %s", text);
}
