/* Encodings are those of the Arm Architecture Reference Manual, "A64 Instruction Set Encoding". */
#include "lab/trace/decode_arm64.h"

#include "abi/lab.h"
#include "lab/trace/instruction_set.h"
#include "lib/arm64.h"

#include <string.h>

#define SMC           0xd4000003
#define MSR_SCTLR_EL3 0xd51e1000
#define MARK          0xd2e0001f /* MOVZ XZR, #0, LSL #48 */

#define IMMEDIATE_SHIFT 5
#define IMMEDIATE       ((uint32_t)UINT16_MAX << IMMEDIATE_SHIFT)

static const struct {
    uint32_t mask, value;
    enum branch_kind kind;
} branches[] = {
    {0xfc000000, 0x14000000, BRANCH_JUMP},          {0xfc000000, 0x94000000, BRANCH_CALL},
    {0xff000000, 0x54000000, BRANCH_CONDITIONAL},   /* B.cond */
    {0x7c000000, 0x34000000, BRANCH_CONDITIONAL},   /* CBZ, CBNZ, TBZ and TBNZ */
    {0xfee00000, 0xd6000000, BRANCH_INDIRECT_JUMP}, /* these three also with authentication */
    {0xfee00000, 0xd6200000, BRANCH_INDIRECT_CALL}, {0xffe00000, 0xd6400000, BRANCH_RETURN},
};

static const struct {
    uint32_t mask, value;
    enum operation operation;
} operations[] = {
    {0xffffffff, 0xd50322df, OPERATION_CLRBHB}, /* HINT #22 */
    {0xfffff3ff, 0xd503339f, OPERATION_DSB},    /* of reads and writes, in any domain */
    {0xfffff0ff, 0xd50330df, OPERATION_ISB},
    {0xffffffff, 0xd50330ff, OPERATION_SB},
};

uint32_t arm64_word_of(const struct instruction *instruction)
{
    uint32_t word;
    memcpy(&word, instruction->bytes, sizeof(word));
    return word;
}

static bool is_smc(uint32_t word)
{
    return (word & ~IMMEDIATE) == SMC;
}

uint32_t arm64_operand_of(const struct instruction *instruction)
{
    uint32_t word = arm64_word_of(instruction);
    return is_smc(word) ? 0 : word & A64_REGISTER;
}

static enum branch_kind branch_kind_of(const struct instruction *instruction)
{
    for (size_t i = 0; i < COUNT_OF(branches); i++) {
        if ((arm64_word_of(instruction) & branches[i].mask) == branches[i].value)
            return branches[i].kind;
    }
    return NO_BRANCH;
}

static uint32_t mark_of(const struct instruction *instruction)
{
    uint32_t word = arm64_word_of(instruction);
    return (word & ~IMMEDIATE) == MARK ? LAB_MARK_ROUND_0 | (word & IMMEDIATE) >> IMMEDIATE_SHIFT
                                       : NO_MARK;
}

static bool host_event_of(const struct instruction *instruction, struct event *event)
{
    uint32_t word = arm64_word_of(instruction);

    for (size_t i = 0; i < COUNT_OF(operations) && instruction->mode != MODE_HOST_USER; i++) {
        if ((word & operations[i].mask) == operations[i].value) {
            *event = (struct event){.kind = EVENT_OPERATION, .operation = operations[i].operation};
            return true;
        }
    }
    *event =
        (struct event){.kind = EVENT_FIRMWARE_CALL, .function = (uint32_t)instruction->operand};
    return is_smc(word) && instruction->mode == MODE_HOST_KERNEL;
}

static size_t effects_of(const struct instruction *last, const struct instruction *following,
                         struct event events[MAX_EFFECTS])
{
    if ((arm64_word_of(last) & ~(uint32_t)A64_REGISTER) != MSR_SCTLR_EL3 ||
        following->address != last->address + INSTRUCTION_SIZE)
        return 0;
    events[0] = (struct event){.kind = EVENT_OPERATION,
                               .operation = last->operand & SCTLR_MMU ? OPERATION_MMU_ON
                                                                      : OPERATION_MMU_OFF};
    return 1;
}

const struct instruction_set arm64_instructions = {branch_kind_of, mark_of, host_event_of,
                                                   effects_of, NULL};
