/*
 * Drivers reach registers with the MOV family, so that is all there is. The exit gives the address:
 * the operand's bytes are decoded only to find the instruction's end.
 */
#include "vmm-user/x86/cpu/mmio_access.h"

#include "vmm-user/guest_memory.h"
#include "vmm-user/mmio.h"
#include "vmm-user/x86/cpu/instruction.h"
#include "vmm-user/x86/cpu/state.h"

#define ESCAPE        0x0f
#define ESCAPED(byte) (ESCAPE << 8 | (byte))
#define FULL          0 /* the instruction's operand size */

enum action {
    LOAD,
    LOAD_SIGNED,
    STORE,
    STORE_IMMEDIATE,
    EXCHANGE,
};

static const struct form {
    uint16_t opcode;
    enum action action;
    uint8_t memory_size, register_size;
    bool absolute; /* an address follows in place of ModR/M, and the register is RAX */
} forms[] = {
    {0x8b, LOAD, FULL, FULL, false},
    {0x89, STORE, FULL, FULL, false},
    {0xc7, STORE_IMMEDIATE, FULL, FULL, false},
    {0x8a, LOAD, 1, 1, false},
    {0x88, STORE, 1, 1, false},
    {0xc6, STORE_IMMEDIATE, 1, 1, false},
    {ESCAPED(0xb6), LOAD, 1, FULL, false},
    {ESCAPED(0xb7), LOAD, 2, FULL, false},
    {ESCAPED(0xbe), LOAD_SIGNED, 1, FULL, false},
    {ESCAPED(0xbf), LOAD_SIGNED, 2, FULL, false},
    {0x63, LOAD_SIGNED, 4, FULL, false},
    {0xa0, LOAD, 1, 1, true},
    {0xa1, LOAD, FULL, FULL, true},
    {0xa2, STORE, 1, 1, true},
    {0xa3, STORE, FULL, FULL, true},
    {0x86, EXCHANGE, 1, 1, false},
    {0x87, EXCHANGE, FULL, FULL, false},
};

/* The fields of ModR/M and SIB. */
enum {
    MOD_NO_DISPLACEMENT = 0,
    MOD_SHORT_DISPLACEMENT = 1,
    MOD_LONG_DISPLACEMENT = 2,
    RM_SIB = 4,
    RM_ABSOLUTE = 5,
    RM_ABSOLUTE_16 = 6,
    FIRST_HIGH_BYTE = 4, /* AH, unless there is a REX prefix */
    FIRST_REX_REGISTER = 8,
};

struct access {
    enum action action;
    uint8_t memory_size, register_size;
    uint8_t reg;
    bool high_byte;
    uint64_t immediate;
};

static uint64_t sign_extend(uint64_t value, uint8_t size)
{
    uint64_t sign = BIT(8 * size - 1);
    return (value ^ sign) - sign;
}

static noreturn void cannot_emulate(const struct vmm_exit *exit, const struct x86_state *state,
                                    uint64_t opcode)
{
    vmm_stop(VMM_STOP_FAULT, 0,
             "the guest reached address 0x%lx, outside its RAM, with an instruction that the VMM "
             "cannot emulate (opcode 0x%lx at RIP 0x%lx)",
             exit->address, opcode, state->rip);
}

static bool fetch_memory_operand(struct instruction *instruction, const struct x86_state *state,
                                 uint8_t *reg)
{
    bool is_16_bit = instruction->address_size == 2;
    uint64_t modrm;
    uint64_t unused;

    if (!instruction_fetch(instruction, state, 1, &modrm))
        return false;
    uint64_t mod = modrm >> 6;
    uint64_t base = modrm;
    *reg = (modrm >> 3 & 7) | (instruction->rex & REX_REGISTER ? FIRST_REX_REGISTER : 0);
    if (!is_16_bit && (modrm & 7) == RM_SIB && !instruction_fetch(instruction, state, 1, &base))
        return false;

    bool absolute =
        mod == MOD_NO_DISPLACEMENT && (base & 7) == (is_16_bit ? RM_ABSOLUTE_16 : RM_ABSOLUTE);
    if (absolute || mod == MOD_LONG_DISPLACEMENT)
        return instruction_fetch(instruction, state, is_16_bit ? 2 : 4, &unused);
    return mod != MOD_SHORT_DISPLACEMENT || instruction_fetch(instruction, state, 1, &unused);
}

static bool fetch_operands(struct access *access, const struct form *form,
                           struct instruction *instruction, const struct x86_state *state)
{
    uint8_t full = instruction->operand_size;
    uint64_t unused;

    *access = (struct access){
        .action = form->action,
        .memory_size = form->memory_size == FULL ? full : MIN(form->memory_size, full),
        .register_size = form->register_size == FULL ? full : form->register_size,
        .reg = X86_RAX,
    };
    if (form->absolute)
        return instruction_fetch(instruction, state, instruction->address_size, &unused);
    if (!fetch_memory_operand(instruction, state, &access->reg))
        return false;
    if (access->register_size == 1 && instruction->rex == 0 && access->reg >= FIRST_HIGH_BYTE) {
        access->high_byte = true;
        access->reg -= FIRST_HIGH_BYTE;
    }
    if (form->action != STORE_IMMEDIATE)
        return true;

    uint8_t size = MIN(access->memory_size, sizeof(uint32_t));
    if (!instruction_fetch(instruction, state, size, &access->immediate))
        return false;
    access->immediate = sign_extend(access->immediate, size);
    return true;
}

static uint64_t source_value(const struct access *access, const struct x86_state *state)
{
    if (access->action == STORE_IMMEDIATE)
        return access->immediate;
    if (access->reg == X86_RSP)
        return state->rsp;
    return vmm_record->gpr[access->reg] >> (access->high_byte ? 8 : 0);
}

static void load_register(const struct access *access, uint64_t value)
{
    uint64_t *reg = &vmm_record->gpr[access->reg];

    value = low_bytes(value, access->memory_size);
    if (access->action == LOAD_SIGNED)
        value = sign_extend(value, access->memory_size);
    if (access->high_byte)
        set_register(reg, 2, value << 8 | low_bytes(*reg, 1));
    else
        set_register(reg, access->register_size, value);
}

static const struct form *find_form(uint64_t opcode)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].opcode == opcode)
            return &forms[i];
    }
    return NULL;
}

void mmio_access_emulate(const struct vmm_exit *exit)
{
    const struct x86_state *state = vmm_get_state();
    struct instruction instruction;
    struct access access;

    if (exit->access == VMM_ACCESS_FETCH)
        guest_memory_fault(exit->address, VMM_ACCESS_FETCH);
    if (!instruction_decode(&instruction, state))
        return;
    uint64_t opcode = instruction.opcode;
    if (opcode == ESCAPE) {
        if (!instruction_fetch(&instruction, state, 1, &opcode))
            return;
        opcode = ESCAPED(opcode);
    }
    const struct form *form = find_form(opcode);
    if (form == NULL)
        cannot_emulate(exit, state, opcode);
    if (!fetch_operands(&access, form, &instruction, state))
        return;

    bool loads = access.action != STORE && access.action != STORE_IMMEDIATE;
    bool stores = access.action != LOAD && access.action != LOAD_SIGNED;
    if ((loads && access.reg == X86_RSP) || !(exit->access == VMM_ACCESS_READ ? loads : stores))
        cannot_emulate(exit, state, opcode);

    bool claimed = mmio_is_claimed(exit->address);
    uint64_t outgoing = source_value(&access, state);
    if (loads)
        load_register(&access, claimed ? mmio_read(exit->address, access.memory_size) : UINT64_MAX);
    if (stores && claimed)
        mmio_write(exit->address, access.memory_size, outgoing);
    vmm_skip(instruction.length);
}
