/*
 * A VMM that knows only release 0.1.0's interface, and shares no code with Airlock's. Its status is
 * 0, or the number of the line whose expectation fails.
 */
#include "tests/released/abi/vmm.h"

#include <stdbool.h>
#include <stddef.h>

#define CODE_AT        0x1000
#define PORT           0x42
#define COLLECTED_PORT 0x44
#define OUTSIDE_RAM    0x40000000
#define STORE_LENGTH   5

#define FLAT_DATA     0xc093
#define FLAT_CODE     0xc09b
#define BUSY_TSS      0x8b
#define CR0_PE_AND_ET 0x11
#define RFLAGS_ALWAYS 2

#define EXPECT(condition) expect(condition, __LINE__)

/* in al, PORT; out COLLECTED_PORT, eax; mov [OUTSIDE_RAM], eax; hlt; jmp $ */
static const uint8_t code[] = {0xe4, PORT, 0xe7, COLLECTED_PORT, 0xa3, 0,
                               0,    0,    0x40, 0xf4,           0xeb, 0xfe};

static const struct x86_state first_state = {
    .rip = CODE_AT,
    .rflags = RFLAGS_ALWAYS,
    .cr0 = CR0_PE_AND_ET,
    .segment = {[X86_CS] = {0, UINT32_MAX, 8, FLAT_CODE},
                [X86_SS] = {0, UINT32_MAX, 16, FLAT_DATA},
                [X86_DS] = {0, UINT32_MAX, 16, FLAT_DATA},
                [X86_TR] = {0, UINT16_MAX, 0, BUSY_TSS}},
};

void vmm_main(const struct vmm_start *start);

static int64_t call(enum vmm_call number, uint64_t first, uint64_t second)
{
    int64_t result = number;

    __asm__ volatile("int %[vector]"
                     : "+a"(result)
                     : [vector] "i"(VMM_CALL_VECTOR), "D"(first), "S"(second)
                     : "memory");
    return result;
}

static void expect(bool holds, uint8_t line)
{
    if (!holds)
        call(VMM_CALL_STOP, VMM_STOP_EXITED, line);
}

static void copy(volatile void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

static bool runs_to(const struct vmm_record *record, enum vmm_exit_kind kind)
{
    return call(VMM_CALL_RUN, 0, 0) == VMM_OK && record->exit.kind == kind;
}

void vmm_main(const struct vmm_start *start)
{
    static const char farewell[] = "released VMM";
    struct vmm_record *record = (struct vmm_record *)start->record;

    EXPECT(start->abi_version >= VMM_ABI_VERSION && start->cmdline[0] == 'x');
    EXPECT(start->image.size > 0 && start->ram_size == 2 << 20 && start->cpu_count > 0);
    copy((void *)(start->ram + CODE_AT), code, sizeof(code));
    copy(&record->state.x86, &first_state, sizeof(first_state));
    EXPECT(call(VMM_CALL_SET_STATE, 0, 0) == VMM_OK);
    EXPECT(call(VMM_CALL_COLLECT, COLLECTED_PORT, 0) == VMM_OK);
    EXPECT(call(VMM_CALL_WAKE, 0, 0) == VMM_ERROR_DENIED);

    EXPECT(runs_to(record, VMM_EXIT_PORT));
    EXPECT(record->exit.port == PORT && record->exit.size == 1);
    EXPECT(record->exit.access == VMM_ACCESS_READ);
    record->gpr[X86_RAX] = 'v';

    EXPECT(runs_to(record, VMM_EXIT_MEMORY) && record->exit.address == OUTSIDE_RAM);
    EXPECT(record->collected.count == 1 && record->collected.values[0] == 'v');
    record->collected.count = 0;
    EXPECT(call(VMM_CALL_SKIP, STORE_LENGTH, 0) == VMM_OK);

    EXPECT(runs_to(record, VMM_EXIT_HALT) && call(VMM_CALL_GET_STATE, 0, 0) == VMM_OK);
    EXPECT(record->state.x86.rip == CODE_AT + sizeof(code) - 2);
    EXPECT(call(VMM_CALL_TIMER, 0, 0) == VMM_OK && call(VMM_CALL_WAIT, 0, 0) == VMM_WAKE_TIMER);
    EXPECT(call(VMM_CALL_TIMER, 0, 0) == VMM_OK && runs_to(record, VMM_EXIT_TIMER));

    EXPECT(call(VMM_CALL_CONSOLE_PUT, record->gpr[X86_RAX], 0) == VMM_OK);
    copy(record->text, farewell, sizeof(farewell));
    EXPECT(call(VMM_CALL_LOG, 0, 0) == VMM_OK);
    call(VMM_CALL_STOP, VMM_STOP_EXITED, 0);
}
