#include "hv/x86/traps.h"

#include "hv/cpu.h"
#include "hv/log.h"
#include "hv/scenario.h"
#include "hv/x86/host.h"
#include "lib/format.h"
#include "lib/x86.h"

/* In ring3.asm. */
noreturn void start_ring3(struct frame *frame);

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

void handle_trap(struct frame *frame, uint64_t vector, uint64_t error_code)
{
    char text[LOG_LINE_SIZE];

    /* Nothing here raises NMIs, so there is nothing to do for one. */
    if (vector == VECTOR_NMI)
        return;
    /* Ring 0 sets no debug trap, so this one was held over from a guest or the VMM. */
    if (vector == VECTOR_DB && frame->cs == SELECTOR_KERNEL_CODE)
        return;
    if (vector == VECTOR_GP && frame->rip == (uint64_t)wrmsr_attempt) {
        frame->rip = (uint64_t)wrmsr_refused;
        return;
    }

    size_t length = format(text, sizeof(text), "%s (vector %lu, error code 0x%lx) at 0x%lx",
                           trap_names[vector] ? trap_names[vector] : "an exception", vector,
                           error_code, frame->rip);
    if (vector == VECTOR_PF)
        format(text + length, sizeof(text) - length, ", touching 0x%lx", READ_REGISTER(cr2));

    if (frame->cs == SELECTOR_USER_CODE && vector != VECTOR_MC && vector != VECTOR_DF)
        scenario_fault("the VMM took %s", text);
    fatal("the hypervisor took %s", text);
}

void enter_vmm(struct cpu *cpu, uint64_t entry, uint64_t stack, uint64_t argument)
{
    cpu->frame = (struct frame){
        .rdi = argument,
        .rip = entry,
        .cs = SELECTOR_USER_CODE,
        .rflags = RFLAGS_ALWAYS,
        .rsp = stack,
        .ss = SELECTOR_USER_DATA,
    };
    start_ring3(&cpu->frame);
}
