/*
 * No disassembler is needed, nor the guest's operand size: the emulator gives each instruction's
 * length, and the opcodes of near branches are the same in every mode.
 */
#include "lab/trace/decode.h"

#include "abi/lab.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    OP_ESCAPE = 0x0f,
    OP_REX_FIRST = 0x40,
    OP_REX_LAST = 0x4f,
    OP_JCC_FIRST = 0x70,
    OP_JCC_LAST = 0x7f,
    OP_RET_POPPING = 0xc2,
    OP_RET = 0xc3,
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
    ESCAPED_GROUP_15 = 0xae,
    ESCAPED_GROUP_9 = 0xc7,
    GROUP_7_VMLAUNCH = 0xc2,
    GROUP_7_VMRESUME = 0xc3,
    GROUP_7_VMRUN = 0xd8,
    GROUP_7_MWAIT = 0xc9,
    GROUP_7_VMLOAD = 0xda,
    GROUP_7_VMSAVE = 0xdb,
    MODRM_FIRST_REGISTER = 0xc0,
    GROUP_5_CALL = 2,
    GROUP_5_JMP = 4,
};

#define GROUP_15_FPU_STATE (BIT(0) | BIT(1) | BIT(4) | BIT(5) | BIT(6)) /* FXSAVE to XSAVEOPT */
#define GROUP_9_FPU_STATE  (BIT(3) | BIT(4) | BIT(5)) /* XRSTORS, XSAVEC, XSAVES */

#define NO_OPERATION OPERATION_COUNT
#define NO_BRANCH    BRANCH_KIND_COUNT

const uint8_t wrmsr_bytes[2] = {0x0f, 0x30};
static const uint8_t mark_bytes[] = {0x0f, 0x1f, 0x80}; /* NOP DWORD [RAX + 32 bits] */

uint8_t decode_hex(uint8_t bytes[LONGEST_INSTRUCTION], const char *hex)
{
    uint8_t length = 0;

    for (; isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1]); hex += 2) {
        const char pair[] = {hex[0], hex[1], '\0'};
        if (length == LONGEST_INSTRUCTION)
            return 0;
        bytes[length++] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return length;
}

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

static void emit(struct decoder *decoder, uint32_t cpu, struct event event)
{
    event.cpu = cpu;
    event.instructions = decoder->cpus[cpu].instructions;
    decoder->cpus[cpu].instructions = 0;
    decoder->emit(decoder->context, &event);
}

static bool is_wrmsr(const struct instruction *instruction)
{
    return instruction->length == sizeof(wrmsr_bytes) &&
           memcmp(instruction->bytes, wrmsr_bytes, sizeof(wrmsr_bytes)) == 0;
}

/* VMRUN always goes on to the next instruction; Intel's two do so only if they fail. */
static bool entered_guest(const struct instruction *instruction, bool fell_through)
{
    struct opcode opcode = opcode_of(instruction);

    if (instruction->mode != MODE_HOST_KERNEL || opcode.first != OP_ESCAPE ||
        opcode.second != ESCAPED_GROUP_7)
        return false;
    return fell_through ? opcode.third == GROUP_7_VMRUN
                        : opcode.third == GROUP_7_VMLAUNCH || opcode.third == GROUP_7_VMRESUME;
}

/* Whether a branch was taken, or an MSR write accepted, shows in where the CPU went next. */
static void judge(struct decoder *decoder, const struct instruction *last,
                  const struct instruction *following)
{
    const struct instruction *registers =
        last->has_registers ? last : following; /* WRMSR changes none */
    uint64_t next = following->address;
    enum branch_kind kind = branch_kind_of(last);
    bool fell_through = next == last->address + last->length;

    if (kind != NO_BRANCH && (kind != BRANCH_CONDITIONAL || !fell_through)) {
        struct branch branch = {kind, last->length, last->address, next};
        emit(decoder, last->cpu, (struct event){.kind = EVENT_BRANCH, .branch = branch});
    } else if (last->mode == MODE_HOST_KERNEL && registers->has_registers && is_wrmsr(last) &&
               fell_through) {
        struct msr_write write = {(uint32_t)registers->rcx,
                                  registers->rdx << 32 | (uint32_t)registers->rax};
        emit(decoder, last->cpu, (struct event){.kind = EVENT_MSR_WRITE, .msr_write = write});
    } else if (entered_guest(last, fell_through)) {
        /* An interrupt ended it before its first instruction, but the hypervisor cannot know. */
        emit(decoder, last->cpu, (struct event){.kind = EVENT_MODE, .mode = MODE_GUEST_KERNEL});
        emit(decoder, last->cpu, (struct event){.kind = EVENT_MODE, .mode = MODE_HOST_KERNEL});
    }
}

static void look_for_mark(struct decoder *decoder, const struct instruction *instruction)
{
    uint32_t mark = 0;

    if (instruction->length != sizeof(mark_bytes) + sizeof(mark) ||
        memcmp(instruction->bytes, mark_bytes, sizeof(mark_bytes)) != 0)
        return;
    memcpy(&mark, instruction->bytes + sizeof(mark_bytes), sizeof(mark));
    if (mark == LAB_MARK_ROUND_0 || mark == LAB_MARK_ROUND_1)
        emit(decoder, instruction->cpu,
             (struct event){.kind = EVENT_ROUND, .bit = mark == LAB_MARK_ROUND_1});
    else if (mark - LAB_MARK_LAP < LAB_LAP_COUNT)
        emit(decoder, instruction->cpu,
             (struct event){.kind = EVENT_LAP, .lap = mark - LAB_MARK_LAP});
}

void decoder_add(struct decoder *decoder, const struct instruction *instruction)
{
    struct decoder_cpu *cpu = &decoder->cpus[instruction->cpu];

    if (!cpu->started || instruction->mode != cpu->last.mode)
        emit(decoder, instruction->cpu,
             (struct event){.kind = EVENT_MODE, .mode = instruction->mode});
    else if (cpu->pending)
        judge(decoder, &cpu->last, instruction);

    cpu->started = true;
    cpu->pending = true;
    cpu->last = *instruction;
    cpu->instructions++;
    look_for_mark(decoder, instruction);

    enum operation operation = operation_of(instruction);
    if (operation != NO_OPERATION && !mode_is_guest(instruction->mode))
        emit(decoder, instruction->cpu,
             (struct event){.kind = EVENT_OPERATION, .operation = operation});
}

void decoder_interrupt(struct decoder *decoder, uint32_t cpu)
{
    decoder->cpus[cpu].pending = false;
}

void decoder_note(struct decoder *decoder, struct event event)
{
    if (event.kind == EVENT_SCENARIO)
        memset(decoder->cpus, 0, sizeof(decoder->cpus));
    event.cpu = 0;
    event.instructions = 0;
    decoder->emit(decoder->context, &event);
}
