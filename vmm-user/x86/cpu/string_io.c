/*
 * The count and index registers are updated after every element. Whenever the instruction is left
 * unfinished, for a fault or at the end of a batch, running it again carries on where it stopped.
 */
#include "vmm-user/x86/cpu/string_io.h"

#include "vmm-user/bus.h"
#include "vmm-user/x86/cpu/instruction.h"
#include "vmm-user/x86/cpu/operand.h"
#include "vmm-user/x86/cpu/state.h"

enum {
    OPCODE_INSB = 0x6c,
    OPCODE_OUTSB = 0x6e,
    OPCODE_WIDE = 0x01, /* added for elements of 2 or 4 bytes */
};

static uint8_t expected_opcode(const struct vmm_exit *exit)
{
    uint8_t opcode = exit->access == VMM_ACCESS_READ ? OPCODE_INSB : OPCODE_OUTSB;
    return exit->size == 1 ? opcode : opcode | OPCODE_WIDE;
}

/* Returns false after raising an exception in the guest. */
static bool move_element(const struct vmm_exit *exit, const struct x86_state *state,
                         const struct instruction *instruction)
{
    bool input = exit->access == VMM_ACCESS_READ;
    uint64_t *index = &vmm_record->gpr[input ? X86_RDI : X86_RSI];
    uint64_t offset = low_bytes(*index, instruction->address_size);
    struct operand memory;

    if (input) {
        if (!operand_locate(&memory, state, X86_ES, offset, exit->size, VMM_ACCESS_WRITE))
            return false;
        operand_write(&memory, bus_read(exit->port, exit->size));
    } else {
        if (!operand_locate(&memory, state, instruction->segment, offset, exit->size,
                            VMM_ACCESS_READ))
            return false;
        bus_write(exit->port, exit->size, operand_read(&memory));
    }

    uint64_t next = state->rflags & RFLAGS_DF ? offset - exit->size : offset + exit->size;
    set_register(index, instruction->address_size, next);
    return true;
}

void string_io_emulate(const struct vmm_exit *exit)
{
    const struct x86_state *state = vmm_get_state();
    struct instruction instruction;

    if (!instruction_decode(&instruction, state))
        return;
    /* The processor may have fetched through a mapping that the guest has since changed. */
    if (instruction.opcode != expected_opcode(exit))
        vmm_stop(VMM_STOP_FAULT, 0, "the code at RIP 0x%lx is not the INS or OUTS that exited",
                 state->rip);

    uint64_t *rcx = &vmm_record->gpr[X86_RCX];
    uint64_t count = instruction.repeated ? low_bytes(*rcx, instruction.address_size) : 1;

    for (uint64_t done = 0; done < count; done++) {
        if (done == STRING_IO_BATCH || !move_element(exit, state, &instruction))
            return;
        if (instruction.repeated)
            set_register(rcx, instruction.address_size, *rcx - 1);
    }
    vmm_skip(instruction.length);
}
