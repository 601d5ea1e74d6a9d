#include "vmm-user/x86/cpu/instruction.h"

#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/cpu/operand.h"
#include "vmm-user/x86/cpu/state.h"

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

static uint8_t operand_size(const struct x86_state *state, bool prefixed)
{
    bool big = in_64_bit_mode(state) || (state->segment[X86_CS].attributes & SEGMENT_BIG);
    return big != prefixed ? 4 : 2;
}

static bool is_rex(const struct x86_state *state, uint8_t byte)
{
    return in_64_bit_mode(state) && byte >= PREFIX_REX_FIRST && byte <= PREFIX_REX_LAST;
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
    case PREFIX_OPERAND_SIZE:
        instruction->operand_size = operand_size(state, true);
        return true;
    default:
        return is_rex(state, byte);
    }
}

/*
 * One byte at a time: the page after the instruction's last byte may not be mapped. In 64-bit mode
 * no segment limit applies, so the tables are walked only once for each page.
 */
static bool fetch_byte(struct instruction *instruction, const struct x86_state *state)
{
    uint64_t offset = state->rip + instruction->length;
    struct operand code;

    if (instruction->length == LONGEST_INSTRUCTION) {
        vmm_raise(VECTOR_GP, 0, 0);
        return false;
    }
    if (instruction->length > 0 && in_64_bit_mode(state) && offset % PAGE_SIZE != 0)
        instruction->last_byte++;
    else if (operand_locate(&code, state, X86_CS, offset, 1, VMM_ACCESS_FETCH))
        instruction->last_byte = code.bytes[0];
    else
        return false;
    instruction->length++;
    return true;
}

bool instruction_fetch(struct instruction *instruction, const struct x86_state *state, uint8_t size,
                       uint64_t *value)
{
    *value = 0;
    for (uint8_t i = 0; i < size; i++) {
        if (!fetch_byte(instruction, state))
            return false;
        *value |= (uint64_t)*instruction->last_byte << (8 * i);
    }
    return true;
}

bool instruction_decode(struct instruction *instruction, const struct x86_state *state)
{
    *instruction = (struct instruction){.address_size = address_size(state, false),
                                        .operand_size = operand_size(state, false),
                                        .segment = X86_DS};

    while (fetch_byte(instruction, state)) {
        uint8_t byte = *instruction->last_byte;
        if (!apply_prefix(instruction, state, byte)) {
            instruction->opcode = byte;
            if (instruction->rex & REX_WIDE)
                instruction->operand_size = sizeof(uint64_t);
            return true;
        }
        instruction->rex = is_rex(state, byte) ? byte : 0; /* it counts only as the last prefix */
    }
    return false;
}
