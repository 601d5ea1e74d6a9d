#include "vmm-user/x86/instruction.h"

#include "vmm-user/x86/cpu_mode.h"
#include "vmm-user/x86/operand.h"
#include "vmm-user/x86/state.h"

enum {
    PREFIX_REX_FIRST = 0x40,
    PREFIX_REX_LAST = 0x4f,
    PREFIX_OPERAND_SIZE = 0x66,
    PREFIX_ADDRESS_SIZE = 0x67,
    PREFIX_REPNE = 0xf2,
    PREFIX_REP = 0xf3,
};

static const uint8_t segment_prefixes[] = {
    [X86_ES] = 0x26, [X86_CS] = 0x2e, [X86_SS] = 0x36,
    [X86_DS] = 0x3e, [X86_FS] = 0x64, [X86_GS] = 0x65,
};

static uint8_t address_size(const struct x86_state *state, bool prefixed)
{
    if (in_64_bit_mode(state))
        return prefixed ? 4 : 8;
    if (state->segment[X86_CS].attributes & SEGMENT_BIG)
        return prefixed ? 2 : 4;
    return prefixed ? 4 : 2;
}

/* Returns false if the byte is not a prefix. */
static bool apply_prefix(struct instruction *instruction, const struct x86_state *state,
                         uint8_t byte)
{
    for (enum x86_segment_name name = X86_ES; name <= X86_GS; name++) {
        if (byte != segment_prefixes[name])
            continue;
        if (!in_64_bit_mode(state) || name == X86_FS || name == X86_GS)
            instruction->segment = name;
        return true;
    }

    switch (byte) {
    case PREFIX_REP:
    case PREFIX_REPNE:
        instruction->repeated = true;
        return true;
    case PREFIX_ADDRESS_SIZE:
        instruction->address_size = address_size(state, true);
        return true;
    case PREFIX_OPERAND_SIZE: /* the exit has already told us the size */
        return true;
    default:
        return in_64_bit_mode(state) && byte >= PREFIX_REX_FIRST && byte <= PREFIX_REX_LAST;
    }
}

/* One byte at a time: the page after the instruction's last byte may not be mapped. */
bool instruction_decode(struct instruction *instruction, const struct x86_state *state)
{
    *instruction =
        (struct instruction){.address_size = address_size(state, false), .segment = X86_DS};

    while (instruction->length < LONGEST_INSTRUCTION) {
        struct operand code;
        if (!operand_locate(&code, state, X86_CS, state->rip + instruction->length, 1,
                            VMM_ACCESS_FETCH))
            return false;
        instruction->length++;

        uint8_t byte = (uint8_t)operand_read(&code);
        if (!apply_prefix(instruction, state, byte)) {
            instruction->opcode = byte;
            return true;
        }
    }
    vmm_raise(VECTOR_GP, 0, 0);
    return false;
}
