/*
 * One executed instruction looks like this on arm64:
 *
 *   Bytes 030000d4
 *   Trace 0: 0x7f52c40b1c00 [0000000000000000/0000007f80001410/00000061/ff000201]
 *    PC=0000007f80001410 X00=0000000080008000 X01=0000000000000000
 *   X02=0000000000000000 X03=0000000000000000 X04=0000000000000000
 *   ... more registers, and last of all:
 *   PSTATE=600003c9 -ZC- NS EL2h
 */
#include "lab/engine/qemu_output.h"
#include "lab/trace/decode_arm64.h"
#include "lib/arm64.h"

#include <string.h>

#define LEVEL_OF(pstate) ((pstate) >> 2 & 3)

/* STTR of 32 bits, which the hypervisor uses for its log and for nothing else. */
#define IS_LOG_STORE(word) (((word)&0xffe00c00) == 0xb8000800)

static void begin(struct qemu_output *output)
{
    uint32_t number = arm64_operand_of(&output->instruction);
    char *name = output->operand_name;

    name[0] = 'X';
    name[1] = (char)('0' + number / 10);
    name[2] = (char)('0' + number % 10);
    name[3] = '=';
}

/* Guest and VMM both use EL0. Whose it is shows in what the hypervisor last wrote to HCR_EL2. */
static void finish(struct qemu_output *output, uint64_t pstate)
{
    const enum mode modes[] = {output->guest_has_el0 ? MODE_GUEST_USER : MODE_HOST_USER,
                               MODE_GUEST_KERNEL, MODE_HOST_KERNEL, MODE_FIRMWARE};
    struct instruction *instruction = &output->instruction;
    uint32_t word = arm64_word_of(instruction);

    instruction->mode = modes[LEVEL_OF(pstate)];
    if (instruction->mode != MODE_HOST_KERNEL)
        return;
    if ((word & ~(uint32_t)A64_REGISTER) == A64_MSR_HCR_EL2)
        output->guest_has_el0 = !(instruction->operand & HCR_NO_EL1);
    output->log_byte_next = IS_LOG_STORE(word);
}

static void read_registers(struct session *session, struct qemu_output *output, const char *line)
{
    const char *found = strstr(line, output->operand_name);

    if (found != NULL)
        output->instruction.operand = hex_after(&found, '=');
    else if (line_starts(line, "PSTATE="))
        finish(output, hex_after(&line, '='));
    else if (line_starts(line, "PSR="))
        session_fail(session, "the guest runs 32-bit code, which cannot be traced");
}

static bool is_exception(const char *line)
{
    return line_starts(line, "Taking exception");
}

const struct qemu_dialect qemu_arm64_dialect = {begin, read_registers, is_exception,
                                                MODE_HOST_KERNEL};
