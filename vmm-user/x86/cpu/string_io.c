/*
 * The count and index registers are updated after every element. Whenever the instruction is left
 * unfinished, for a fault, a debug trap or at the end of a batch, running it again carries on where
 * it stopped.
 */
#include "vmm-user/x86/cpu/string_io.h"

#include "vmm-user/bus.h"
#include "vmm-user/x86/cpu/alu.h"
#include "vmm-user/x86/cpu/cpu_mode.h"
#include "vmm-user/x86/cpu/state.h"

#define OPCODE_WIDE 0x01U /* added for elements of more than a byte */

enum end {
    AT_RSI,
    AT_RDI,
    IN_RAX,
    PORT,
};

struct kind {
    uint8_t opcode;
    enum end from, to;
    bool compares; /* the first with the second */
};

static const struct kind ins = {0x6c, PORT, AT_RDI, false};
static const struct kind outs = {0x6e, AT_RSI, PORT, false};
static const struct kind others[] = {
    {0xa4, AT_RSI, AT_RDI, false}, {0xa6, AT_RSI, AT_RDI, true}, {0xaa, IN_RAX, AT_RDI, false},
    {0xac, AT_RSI, IN_RAX, false}, {0xae, IN_RAX, AT_RDI, true},
};

static bool locate(struct instruction *instruction, struct operand *operand,
                   enum x86_register index, uint8_t size, enum vmm_access access)
{
    uint64_t offset = low_bytes(vmm_record->gpr[index], instruction->address_size);

    if (!operand_locate(operand, instruction->state,
                        index == X86_RDI ? X86_ES : instruction->segment, offset, size, access))
        return false;
    instruction->breakpoints |= operand->breakpoints;
    return true;
}

static void advance(const struct instruction *instruction, enum x86_register index, uint8_t size)
{
    uint64_t *reg = &vmm_record->gpr[index];
    set_register(reg, instruction->address_size,
                 instruction->rflags & RFLAGS_DF ? *reg - size : *reg + size);
}

static void compare(struct instruction *instruction, uint64_t left, uint64_t right, uint8_t size)
{
    struct alu alu = {.size = size, .left = left, .right = right, .rflags = instruction->rflags};

    alu_run(&alu, ALU_CMP);
    instruction->rflags = alu.rflags;
}

/* Returns false after raising an exception in the guest. */
static bool run_element(struct instruction *instruction, const struct kind *kind, uint8_t size,
                        uint16_t port)
{
    uint64_t *rax = &vmm_record->gpr[X86_RAX];
    enum vmm_access access = kind->compares ? VMM_ACCESS_READ : VMM_ACCESS_WRITE;
    struct operand from;
    struct operand to;

    if ((kind->from == AT_RSI && !locate(instruction, &from, X86_RSI, size, VMM_ACCESS_READ)) ||
        (kind->to == AT_RDI && !locate(instruction, &to, X86_RDI, size, access)))
        return false;
    if ((kind->from == PORT || kind->to == PORT) && (instruction->state->cr4 & CR4_DE))
        instruction->breakpoints |=
            breakpoints_hit(&vmm_record->state.breakpoints, WATCH_PORTS, port, size);

    uint64_t value = kind->from == AT_RSI ? operand_read(&from, 0, size)
                     : kind->from == PORT ? bus_read(port, size)
                                          : *rax;
    if (kind->to == PORT)
        bus_write(port, size, (uint32_t)value);
    else if (kind->to == IN_RAX)
        set_register(rax, size, value);
    else if (kind->compares)
        compare(instruction, value, operand_read(&to, 0, size), size);
    else
        operand_write(&to, 0, size, value);

    if (kind->from == AT_RSI)
        advance(instruction, X86_RSI, size);
    if (kind->to == AT_RDI)
        advance(instruction, X86_RDI, size);
    return true;
}

static bool comparison_ends(const struct instruction *instruction)
{
    return !(instruction->rflags & RFLAGS_ZF) == (instruction->repeat == PREFIX_REP);
}

static void run(struct instruction *instruction, const struct kind *kind, uint8_t size,
                uint16_t port)
{
    uint64_t *rcx = &vmm_record->gpr[X86_RCX];
    uint64_t count = instruction->repeat != 0 ? low_bytes(*rcx, instruction->address_size) : 1;

    for (uint64_t done = 0; done < count; done++) {
        bool traps = instruction->breakpoints != 0 || (instruction->rflags & RFLAGS_TF);

        if (done == STRING_IO_BATCH || (done > 0 && traps)) {
            instruction_suspend(instruction);
            return;
        }
        if (!run_element(instruction, kind, size, port))
            return;
        if (instruction->repeat != 0)
            set_register(rcx, instruction->address_size, *rcx - 1);
        if (kind->compares && comparison_ends(instruction))
            break;
    }
    instruction_retire(instruction);
}

void string_io_emulate(const struct vmm_exit *exit)
{
    const struct kind *kind = exit->access == VMM_ACCESS_READ ? &ins : &outs;
    struct instruction instruction;

    if (!instruction_decode(&instruction))
        return;
    /* The processor may have fetched through a mapping that the guest has since changed. */
    if (instruction.opcode != (exit->size == 1 ? kind->opcode : kind->opcode | OPCODE_WIDE))
        vmm_stop(VMM_STOP_FAULT, 0, "the code at RIP 0x%lx is not the INS or OUTS that exited",
                 instruction.state->rip);
    run(&instruction, kind, exit->size, exit->port);
}

bool string_emulate(struct instruction *instruction)
{
    uint8_t size = instruction->opcode & OPCODE_WIDE ? instruction->operand_size : 1;

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i].opcode == (instruction->opcode & ~OPCODE_WIDE)) {
            run(instruction, &others[i], size, 0);
            return true;
        }
    }
    return false;
}
