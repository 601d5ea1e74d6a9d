/* Every check comes before any change, so an instruction that faults leaves all as it was. */
#include "vmm-user/x86/pc/register_access.h"

#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/cpu/instruction.h"
#include "vmm-user/x86/cpu/paging.h"
#include "vmm-user/x86/cpu/state.h"
#include "vmm-user/x86/pc/lapic.h"
#include "vmm-user/x86/pc/msrs.h"

enum {
    OPCODE_LMSW = 0x0f01,
    DIGIT_LMSW = 6,
    OPCODE_WRMSR = 0x0f30,
    OPCODE_RDMSR = 0x0f32,
};

#define MACHINE_STATUS (CR0_PE | CR0_MP | CR0_EM | CR0_TS)

/* A change of these makes the processor read PAE's top entries again. */
#define CR0_RELOADS (CR0_PG | CR0_CD | CR0_NW)
#define CR4_RELOADS (CR4_PAE | CR4_PGE | CR4_PSE | CR4_SMEP)

static bool write_cr0(const struct x86_state *state, uint64_t value)
{
    struct x86_state next = *state;
    bool long_mode = (value & CR0_PG) && (state->efer & EFER_LME);

    next.cr0 = (value & CR0_DEFINED) | CR0_ET;
    next.efer = (state->efer & ~EFER_LMA) | (long_mode ? EFER_LMA : 0);
    return cr0_may_be(state, value) && paging_load(&next, (value ^ state->cr0) & CR0_RELOADS);
}

static bool write_cr4(const struct x86_state *state, uint64_t value)
{
    struct x86_state next = *state;

    next.cr4 = value;
    return cr4_may_be(state, value) && paging_load(&next, (value ^ state->cr4) & CR4_RELOADS);
}

/* AMD takes LOCK as another way to say CR8. It is the only one whose reads come here. */
static bool move_control_register(const struct instruction *instruction)
{
    const struct x86_state *state = instruction->state;
    uint64_t *reg = &vmm_record->gpr[instruction->other_reg];
    uint64_t value = in_64_bit_mode(state) ? *reg : (uint32_t)*reg;
    bool is_cr8 = instruction->reg == 8 || instruction->locked;

    if (instruction->opcode == OPCODE_FROM_CR) {
        *reg = lapic_cr8();
        return true;
    }
    return is_cr8                  ? lapic_set_cr8(value)
           : instruction->reg == 4 ? write_cr4(state, value)
                                   : write_cr0(state, value);
}

static bool access_msr(bool writes)
{
    uint64_t *gpr = vmm_record->gpr;
    uint64_t value = gpr[X86_RDX] << 32 | (uint32_t)gpr[X86_RAX];

    if (writes)
        return msr_write((uint32_t)gpr[X86_RCX], value);
    if (!msr_read((uint32_t)gpr[X86_RCX], &value))
        return false;
    gpr[X86_RAX] = (uint32_t)value;
    gpr[X86_RDX] = value >> 32;
    return true;
}

static void end(const struct instruction *instruction, bool allowed)
{
    if (allowed)
        instruction_retire(instruction);
    else
        vmm_raise(VECTOR_GP, 0, 0);
}

/* It can set PE, but not clear it. */
static void load_machine_status(struct instruction *instruction)
{
    uint64_t kept = instruction->state->cr0 & (~MACHINE_STATUS | CR0_PE);
    uint64_t value = vmm_record->gpr[instruction->other_reg];
    struct operand memory;

    if (instruction->in_memory) {
        if (!instruction_locate(instruction, &memory, sizeof(uint16_t), VMM_ACCESS_READ))
            return;
        value = operand_read(&memory, 0, memory.size);
    }
    end(instruction, write_cr0(instruction->state, kept | (value & MACHINE_STATUS)));
}

void register_access_emulate(void)
{
    struct instruction instruction;

    if (!instruction_decode(&instruction))
        return;
    uint32_t opcode = instruction.opcode;
    bool moves = opcode == OPCODE_FROM_CR || opcode == OPCODE_TO_CR;
    if ((moves || opcode == OPCODE_LMSW) && !instruction_fetch_modrm(&instruction))
        return;

    if (privilege_level(instruction.state) != 0)
        end(&instruction, false);
    else if (opcode == OPCODE_RDMSR || opcode == OPCODE_WRMSR)
        end(&instruction, access_msr(opcode == OPCODE_WRMSR));
    else if (moves)
        end(&instruction, move_control_register(&instruction));
    else if (opcode == OPCODE_LMSW && instruction.reg % 8 == DIGIT_LMSW)
        load_machine_status(&instruction);
    else /* the processor may have fetched through a mapping that the guest has since changed */
        vmm_stop(VMM_STOP_FAULT, 0, "the code at RIP 0x%lx is not the register access that exited",
                 instruction.state->rip);
}
