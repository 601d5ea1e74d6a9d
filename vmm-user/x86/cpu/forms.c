/* Follows the Intel SDM, volume 2D, "Opcode Map". */
#include "vmm-user/x86/cpu/forms.h"

#include "vmm-user/x86/cpu/cpu_mode.h"

#define PAIR       BYTES_IF_EVEN
#define ANY_DIGIT  0xff
#define EIGHT_ALU  0x38 /* bits of an opcode */
#define FOUR_BT    0x18
#define CONDITIONS 0x0f

/* The first that fits counts. Drivers mostly use the first three. */
static const struct form forms[] = {
    {0x88, 0, 0, ALU_MOV, MEMORY, REGISTER, NOWHERE, PAIR},
    {0x8a, 0, 0, ALU_MOV, REGISTER, MEMORY, NOWHERE, PAIR},
    {0xc6, 0, 0x01, ALU_MOV, MEMORY, IMMEDIATE, NOWHERE, PAIR},
    {0xa0, 0, 0, ALU_MOV, REGISTER, MEMORY, NOWHERE, PAIR | ABSOLUTE},
    {0xa2, 0, 0, ALU_MOV, MEMORY, REGISTER, NOWHERE, PAIR | ABSOLUTE},
    {0x0fb6, 0, 0, ALU_MOV, REGISTER, MEMORY_8, NOWHERE, 0},
    {0x0fb7, 0, 0, ALU_MOV, REGISTER, MEMORY_16, NOWHERE, 0},
    {0x0fbe, 0, 0, ALU_MOV, REGISTER, MEMORY_8, NOWHERE, SIGNED},
    {0x0fbf, 0, 0, ALU_MOV, REGISTER, MEMORY_16, NOWHERE, SIGNED},
    {0x63, 0, 0, ALU_MOV, REGISTER, MEMORY_32, NOWHERE, SIGNED | ONLY_64_BIT},
    {0x0fc3, 0, 0, ALU_MOV, MEMORY, REGISTER, NOWHERE, 0}, /* MOVNTI */
    {0x8c, 0, 0, ALU_MOV, MEMORY_16, SELECTOR, NOWHERE, 0},
    {0x0f01, 0, 0x10, ALU_MOV, MEMORY_16, MACHINE_STATUS, NOWHERE, 0}, /* SMSW */
    {0x0f40, CONDITIONS, 0, ALU_MOV, REGISTER, MEMORY, NOWHERE, CONDITIONAL},
    {0x0f90, CONDITIONS, 0, ALU_MOV, MEMORY_8, CONDITION, NOWHERE, 0},
    {0x0f38f0, 0, 0, ALU_MOVBE, REGISTER, MEMORY, NOWHERE, 0},
    {0x0f38f1, 0, 0, ALU_MOVBE, MEMORY, REGISTER, NOWHERE, 0},

    {0x86, 0, 0, ALU_XCHG, MEMORY, REGISTER, NOWHERE, PAIR},
    {0x0fc0, 0, 0, ALU_XADD, MEMORY, REGISTER, NOWHERE, PAIR},
    {0x0fb0, 0, 0, ALU_CMPXCHG, MEMORY, REGISTER, NOWHERE, PAIR},

    {0x00, EIGHT_ALU, 0, ALU_ADD, MEMORY, REGISTER, NOWHERE, PAIR | BY_OPCODE},
    {0x02, EIGHT_ALU, 0, ALU_ADD, REGISTER, MEMORY, NOWHERE, PAIR | BY_OPCODE},
    {0x80, 0, ANY_DIGIT, ALU_ADD, MEMORY, IMMEDIATE, NOWHERE, PAIR},
    {0x82, 0, ANY_DIGIT, ALU_ADD, MEMORY, IMMEDIATE_8, NOWHERE, PAIR},
    {0x84, 0, 0, ALU_TEST, MEMORY, REGISTER, NOWHERE, PAIR},
    {0xf6, 0, 0x01, ALU_TEST, MEMORY, IMMEDIATE, NOWHERE, PAIR},
    {0xf6, 0, 0xfc, ALU_NOT, MEMORY, NOWHERE, NOWHERE, PAIR},
    {0xfe, 0, 0x03, ALU_INC, MEMORY, NOWHERE, NOWHERE, PAIR},
    {0x0faf, 0, 0, ALU_IMUL, REGISTER, MEMORY, NOWHERE, 0},
    {0x69, 0, 0, ALU_IMUL, REGISTER, MEMORY, IMMEDIATE, 0},
    {0x6b, 0, 0, ALU_IMUL, REGISTER, MEMORY, IMMEDIATE_8, 0},

    {0xc0, 0, ANY_DIGIT, ALU_ROL, MEMORY, NOWHERE, IMMEDIATE_8, PAIR},
    {0xd0, 0, ANY_DIGIT, ALU_ROL, MEMORY, NOWHERE, ONE, PAIR},
    {0xd2, 0, ANY_DIGIT, ALU_ROL, MEMORY, NOWHERE, CL, PAIR},
    {0x0fa4, 0, 0, ALU_SHLD, MEMORY, REGISTER, IMMEDIATE_8, 0},
    {0x0fa5, 0, 0, ALU_SHLD, MEMORY, REGISTER, CL, 0},
    {0x0fac, 0, 0, ALU_SHRD, MEMORY, REGISTER, IMMEDIATE_8, 0},
    {0x0fad, 0, 0, ALU_SHRD, MEMORY, REGISTER, CL, 0},

    {0x0fa3, FOUR_BT, 0, ALU_BT, MEMORY, REGISTER, NOWHERE, BY_OPCODE},
    {0x0fba, 0, 0xf0, ALU_BT, MEMORY, IMMEDIATE_8, NOWHERE, 0},
    {0x0fb8, 0, 0, ALU_POPCNT, REGISTER, MEMORY, NOWHERE, WITH_REP},
    {0x0fbc, 0, 0, ALU_TZCNT, REGISTER, MEMORY, NOWHERE, WITH_REP},
    {0x0fbd, 0, 0, ALU_LZCNT, REGISTER, MEMORY, NOWHERE, WITH_REP},
    {0x0fbc, 0, 0, ALU_BSF, REGISTER, MEMORY, NOWHERE, 0},
    {0x0fbd, 0, 0, ALU_BSR, REGISTER, MEMORY, NOWHERE, 0},
};

static bool has_opcode(const struct form *form, const struct instruction *instruction)
{
    uint32_t free_bits = form->free_bits | (form->traits & BYTES_IF_EVEN ? 1U : 0U);

    return (instruction->opcode & ~free_bits) == form->opcode &&
           (!(form->traits & WITH_REP) || instruction->repeat == PREFIX_REP) &&
           (!(form->traits & ONLY_64_BIT) || in_64_bit_mode(instruction->state)) &&
           (form->operation != ALU_MOVBE || instruction->repeat == 0); /* that would be CRC32 */
}

bool form_has_modrm(const struct instruction *instruction)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (has_opcode(&forms[i], instruction))
            return !(forms[i].traits & ABSOLUTE);
    }
    return false;
}

const struct form *form_find(const struct instruction *instruction)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (has_opcode(&forms[i], instruction) &&
            (forms[i].digits == 0 || (forms[i].digits & BIT(instruction->reg % 8))))
            return &forms[i];
    }
    return NULL;
}

enum alu_operation form_operation(const struct form *form, const struct instruction *instruction)
{
    if (form->traits & BY_OPCODE)
        return form->operation + ((instruction->opcode & form->free_bits) >> 3);
    if (form->digits != 0)
        return form->operation + instruction->reg % 8U - (unsigned)__builtin_ctz(form->digits);
    return form->operation;
}

#define STACK   "a use of the stack"
#define SEGMENT "a load of a segment register"

const char *form_describe(const struct instruction *instruction)
{
    static const struct {
        uint32_t first, last;
        const char *words;
    } kinds[] = {
        {0x62, 0x62, "an AVX-512 instruction or BOUND"},
        {0x63, 0x63, "ARPL"},
        {0x8e, 0x8e, SEGMENT},
        {0xc4, 0xc5, "an AVX or BMI instruction, or a load of a far pointer"},
        {0xd7, 0xd7, "XLAT"},
        {0xd8, 0xdf, "an x87 floating-point instruction"},
        {0xff, 0xff, "a far branch or " STACK},
        {0x00, 0xfe, STACK " or of a descriptor"},
        {0x0f00, 0x0f03, "an instruction for descriptor tables or the machine status"},
        {0x0fa0, 0x0fa9, STACK},
        {0x0fae, 0x0fae, "a cache flush, or a save or restore of floating-point state"},
        {0x0fb2, 0x0fb5, SEGMENT},
        {0x0fc7, 0x0fc7, "CMPXCHG16B, or a save of floating-point state"},
        {0x0f38f0, 0x0f38f6, "CRC32, ADCX or ADOX"},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (instruction->opcode >= kinds[i].first && instruction->opcode <= kinds[i].last)
            return kinds[i].words;
    }
    return "an SSE or MMX instruction";
}
