/*
 * x86 instructions. No disassembler is needed, nor the guest's operand size: the emulator gives
 * each instruction's length, and the opcodes of near branches are the same in every mode.
 */
#include "lab/trace/instruction_set.h"

#include <string.h>

enum {
    OP_ESCAPE = 0x0f,
    OP_REX_FIRST = 0x40,
    OP_REX_LAST = 0x4f,
    OP_JCC_FIRST = 0x70,
    OP_JCC_LAST = 0x7f,
    OP_RET_POPPING = 0xc2,
    OP_RET = 0xc3,
    OP_IRET = 0xcf,
    OP_LOOPNE = 0xe0,
    OP_JCXZ = 0xe3,
    OP_CALL = 0xe8,
    OP_JMP = 0xe9,
    OP_JMP_SHORT = 0xeb,
    OP_HLT = 0xf4,
    OP_GROUP_5 = 0xff,
    ESCAPED_JCC_FIRST = 0x80,
    ESCAPED_JCC_LAST = 0x8f,
    ESCAPED_GROUP_7 = 0x01,
    ESCAPED_WRITE_CR = 0x22,
    ESCAPED_RDMSR = 0x32,
    ESCAPED_VMREAD = 0x78,
    ESCAPED_VMWRITE = 0x79,
    ESCAPED_CPUID = 0xa2,
    ESCAPED_GROUP_15 = 0xae,
    ESCAPED_GROUP_9 = 0xc7,
    GROUP_7_VMLAUNCH = 0xc2,
    GROUP_7_VMRESUME = 0xc3,
    GROUP_7_VMRUN = 0xd8,
    GROUP_7_SERIALIZE = 0xe8,
    GROUP_15_LFENCE = 0xe8,
    GROUP_7_MWAIT = 0xc9,
    GROUP_7_VMLOAD = 0xda,
    GROUP_7_VMSAVE = 0xdb,
    MODRM_FIRST_REGISTER = 0xc0,
    GROUP_5_CALL = 2,
    GROUP_5_JMP = 4,
};

#define GROUP_15_FPU_STATE (BIT(0) | BIT(1) | BIT(4) | BIT(5) | BIT(6)) /* FXSAVE to XSAVEOPT */
#define GROUP_9_FPU_STATE  (BIT(3) | BIT(4) | BIT(5)) /* XRSTORS, XSAVEC, XSAVES */

const uint8_t wrmsr_bytes[2] = {0x0f, 0x30};
static const uint8_t mark_bytes[] = {0x0f, 0x1f, 0x80}; /* NOP DWORD [RAX + 32 bits] */

/* Outside 64-bit mode the REX bytes are whole instructions, so nothing follows them. */
static bool is_prefix(uint8_t byte)
{
    static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
                                     0x66, 0x67, 0xf0, 0xf2, 0xf3};
    return (byte >= OP_REX_FIRST && byte <= OP_REX_LAST) || memchr(legacy, byte, sizeof(legacy));
}

/* The three bytes after the prefixes; those past the end are 0. */
struct opcode {
    uint8_t first, second, third;
};

static struct opcode opcode_of(const struct instruction *instruction)
{
    uint8_t bytes[3] = {0};
    size_t at = 0;

    while (at + 1 < instruction->length && is_prefix(instruction->bytes[at]))
        at++;
    memcpy(bytes, instruction->bytes + at, MIN(sizeof(bytes), instruction->length - at));
    return (struct opcode){bytes[0], bytes[1], bytes[2]};
}

static uint8_t reg_field(uint8_t modrm)
{
    return modrm >> 3 & 7;
}

static enum operation operation_of(const struct instruction *instruction)
{
    struct opcode opcode = opcode_of(instruction);
    uint64_t reg = BIT(reg_field(opcode.third));
    bool in_memory = opcode.third < MODRM_FIRST_REGISTER;

    if (opcode.first == OP_HLT)
        return OPERATION_SLEEP;
    switch (opcode.first == OP_ESCAPE ? opcode.second : 0) {
    case ESCAPED_GROUP_7:
        return opcode.third == GROUP_7_MWAIT    ? OPERATION_SLEEP
               : opcode.third == GROUP_7_VMLOAD ? OPERATION_VMLOAD
               : opcode.third == GROUP_7_VMSAVE ? OPERATION_VMSAVE
                                                : NO_OPERATION;
    case ESCAPED_WRITE_CR:
        return reg_field(opcode.third) == 3 ? OPERATION_CR3_WRITE : NO_OPERATION;
    case ESCAPED_RDMSR:
        return OPERATION_RDMSR;
    case ESCAPED_VMREAD:
        return OPERATION_VMREAD;
    case ESCAPED_VMWRITE:
        return OPERATION_VMWRITE;
    case ESCAPED_GROUP_15:
        return in_memory && (reg & GROUP_15_FPU_STATE) ? OPERATION_FPU_SWITCH : NO_OPERATION;
    case ESCAPED_GROUP_9:
        return in_memory && (reg & GROUP_9_FPU_STATE) ? OPERATION_FPU_SWITCH : NO_OPERATION;
    default:
        return NO_OPERATION;
    }
}

/* With a prefix, the encodings of SERIALIZE and LFENCE are other instructions. */
static enum operation fence_of(const struct instruction *instruction)
{
    struct opcode opcode = opcode_of(instruction);

    if (opcode.first == OP_IRET)
        return OPERATION_IRET;
    if (instruction->bytes[0] != OP_ESCAPE)
        return NO_OPERATION;
    if (opcode.second == ESCAPED_CPUID ||
        (opcode.second == ESCAPED_GROUP_7 && opcode.third == GROUP_7_SERIALIZE))
        return OPERATION_SERIALISE;
    return opcode.second == ESCAPED_GROUP_15 && opcode.third == GROUP_15_LFENCE ? OPERATION_LFENCE
                                                                                : NO_OPERATION;
}

static enum branch_kind branch_kind_of(const struct instruction *instruction)
{
    struct opcode opcode = opcode_of(instruction);
    uint8_t next = opcode.second;
    uint8_t operation = reg_field(next);

    switch (opcode.first) {
    case OP_JCC_FIRST ... OP_JCC_LAST:
    case OP_LOOPNE ... OP_JCXZ:
        return BRANCH_CONDITIONAL;
    case OP_ESCAPE:
        return next >= ESCAPED_JCC_FIRST && next <= ESCAPED_JCC_LAST ? BRANCH_CONDITIONAL
                                                                     : NO_BRANCH;
    case OP_JMP:
    case OP_JMP_SHORT:
        return BRANCH_JUMP;
    case OP_CALL:
        return BRANCH_CALL;
    case OP_RET:
    case OP_RET_POPPING:
        return BRANCH_RETURN;
    case OP_GROUP_5:
        return operation == GROUP_5_CALL  ? BRANCH_INDIRECT_CALL
               : operation == GROUP_5_JMP ? BRANCH_INDIRECT_JUMP
                                          : NO_BRANCH;
    default:
        return NO_BRANCH;
    }
}

static bool is_wrmsr(const struct instruction *instruction)
{
    return instruction->length == sizeof(wrmsr_bytes) &&
           memcmp(instruction->bytes, wrmsr_bytes, sizeof(wrmsr_bytes)) == 0;
}

static bool is_group_7(const struct instruction *instruction, uint8_t third)
{
    struct opcode opcode = opcode_of(instruction);
    return opcode.first == OP_ESCAPE && opcode.second == ESCAPED_GROUP_7 && opcode.third == third;
}

bool is_vmx_entry(const struct instruction *instruction)
{
    return is_group_7(instruction, GROUP_7_VMLAUNCH) || is_group_7(instruction, GROUP_7_VMRESUME);
}

/* VMRUN always goes on to the next instruction; Intel's two do so only if they fail. */
static bool entered_guest(const struct instruction *instruction, bool fell_through)
{
    return instruction->mode == MODE_HOST_KERNEL &&
           (fell_through ? is_group_7(instruction, GROUP_7_VMRUN) : is_vmx_entry(instruction));
}

/* Whether an MSR write was accepted shows in where the CPU went next. */
static size_t effects_of(const struct instruction *last, const struct instruction *following,
                         struct event events[MAX_EFFECTS])
{
    const struct instruction *registers =
        last->has_registers ? last : following; /* WRMSR changes none */
    bool fell_through = following->address == last->address + last->length;

    if (last->mode == MODE_HOST_KERNEL && registers->has_registers && is_wrmsr(last) &&
        fell_through) {
        struct msr_write write = {(uint32_t)registers->rcx,
                                  registers->rdx << 32 | (uint32_t)registers->rax};
        events[0] = (struct event){.kind = EVENT_MSR_WRITE, .msr_write = write};
        return 1;
    }
    if (!entered_guest(last, fell_through))
        return 0;

    /* An interrupt ended it before its first instruction, but the hypervisor cannot know. */
    events[0] = (struct event){.kind = EVENT_MODE, .mode = MODE_GUEST_KERNEL};
    events[1] = (struct event){.kind = EVENT_MODE, .mode = MODE_HOST_KERNEL};
    return 2;
}

static uint32_t mark_of(const struct instruction *instruction)
{
    uint32_t mark = NO_MARK;

    if (instruction->length == sizeof(mark_bytes) + sizeof(mark) &&
        memcmp(instruction->bytes, mark_bytes, sizeof(mark_bytes)) == 0)
        memcpy(&mark, instruction->bytes + sizeof(mark_bytes), sizeof(mark));
    return mark;
}

static bool host_event_of(const struct instruction *instruction, struct event *event)
{
    *event = (struct event){.kind = EVENT_OPERATION, .operation = operation_of(instruction)};
    if (event->operation == NO_OPERATION && instruction->mode == MODE_HOST_KERNEL)
        event->operation = fence_of(instruction);
    return event->operation != NO_OPERATION;
}

static bool ends_handler(const struct instruction *instruction)
{
    return opcode_of(instruction).first == OP_IRET;
}

const struct instruction_set x86_instructions = {branch_kind_of, mark_of, host_event_of, effects_of,
                                                 ends_handler};
