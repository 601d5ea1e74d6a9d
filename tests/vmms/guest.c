/* Runs guest_code.asm, so that the cases meet the CPU as a real exit leaves it. */
#include "abi/lab.h"
#include "lib/string.h"
#include "lib/x86.h"
#include "tests/vmms/probe.h"

#define CODE_ADDRESS  PAGE_SIZE
#define CODE_SELECTOR 0x08
#define DATA_SELECTOR 0x10
#define TSS_LIMIT     0x67

#define FLAT_DATA                                                                                  \
    (SEGMENT_PRESENT | SEGMENT_NOT_SYSTEM | SEGMENT_READ_WRITE | SEGMENT_ACCESSED | SEGMENT_BIG |  \
     SEGMENT_GRANULAR)

extern const uint8_t guest_code[];
extern const uint32_t guest_code_size;

static struct x86_state flat_state(void)
{
    struct x86_state state = {
        .rip = CODE_ADDRESS,
        .rflags = RFLAGS_ALWAYS,
        .cr0 = CR0_PE | CR0_ET,
    };

    for (size_t i = X86_ES; i <= X86_GS; i++)
        state.segment[i] = (struct x86_segment){0, UINT32_MAX, DATA_SELECTOR, FLAT_DATA};
    state.segment[X86_CS].selector = CODE_SELECTOR;
    state.segment[X86_CS].attributes |= SEGMENT_CODE;
    state.segment[X86_TR].limit = TSS_LIMIT;
    state.segment[X86_TR].attributes = SEGMENT_PRESENT | SEGMENT_TYPE_TSS | SEGMENT_TSS_BUSY;
    return state;
}

void guest_continue(void)
{
    record->exit = (struct vmm_exit){0};
    if (call(VMM_CALL_RUN, 0, 0) != VMM_OK || record->exit.kind != VMM_EXIT_PORT ||
        record->exit.port != LAB_PORT_EXIT)
        stop(VMM_STOP_REFUSED, 0, "probe: the guest did not reach its port exit");
}

void guest_load(const uint8_t *code, size_t size)
{
    memcpy((void *)(start->ram + CODE_ADDRESS), code, size);
    record->state.x86 = flat_state();
    if (call(VMM_CALL_SET_STATE, 0, 0) != VMM_OK)
        stop(VMM_STOP_REFUSED, 0, "probe: a valid guest state was refused");
}

void guest_start(void)
{
    static _Alignas(16) uint8_t sysenter_stack[PAGE_SIZE];

    record->gpr[X86_RBX] = (uintptr_t)survived;
    record->gpr[X86_RSI] = (uintptr_t)sysenter_stack + sizeof(sysenter_stack);
    guest_load(guest_code, guest_code_size);
    guest_continue();
}
