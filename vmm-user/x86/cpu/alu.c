/* The VMM runs on the guest's own processor, so it lets that work out each result and its flags. */
#include "vmm-user/x86/cpu/alu.h"

#include "vmm-user/x86/cpu/state.h"

#define RFLAGS_PF    BIT(2)
#define RFLAGS_AF    BIT(4)
#define RFLAGS_SF    BIT(7)
#define RFLAGS_OF    BIT(11)
#define STATUS_FLAGS (RFLAGS_CF | RFLAGS_PF | RFLAGS_AF | RFLAGS_ZF | RFLAGS_SF | RFLAGS_OF)

/* It steps over the red zone, which a build for the host may keep below the stack pointer. */
#define RUN(text)                                                                                  \
    __asm__("lea -128(%%rsp), %%rsp; push %[flags]; popf; " text                                   \
            "; pushf; pop %[flags]; lea 128(%%rsp), %%rsp"                                         \
            : [left] "+r"(alu->left), [right] "+r"(alu->right), [flags] "+r"(alu->rflags),         \
              "+a"(alu->rax), "+d"(alu->rdx)                                                       \
            : "c"(alu->count)                                                                      \
            : "cc")

/* The operands, for the letter by which the compiler knows a size. */
#define UNARY(size)        " %" size "[left]"
#define BINARY(size)       " %" size "[right]," UNARY(size)
#define SHIFT(size)        " %%cl," UNARY(size)
#define DOUBLE_SHIFT(size) " %%cl," BINARY(size)

#define ON_WORDS(operation, name, operands)                                                        \
    case operation:                                                                                \
        if (alu->size == 2)                                                                        \
            RUN(name operands("w"));                                                               \
        else if (alu->size == 4)                                                                   \
            RUN(name operands("k"));                                                               \
        else                                                                                       \
            RUN(name operands("q"));                                                               \
        break

#define ON_BYTES(operation, name, operands)                                                        \
    case operation:                                                                                \
        RUN(name operands("b"));                                                                   \
        break

#define IN_EVERY_SIZE(ON)                                                                          \
    ON(ALU_ADD, "add", BINARY);                                                                    \
    ON(ALU_OR, "or", BINARY);                                                                      \
    ON(ALU_ADC, "adc", BINARY);                                                                    \
    ON(ALU_SBB, "sbb", BINARY);                                                                    \
    ON(ALU_AND, "and", BINARY);                                                                    \
    ON(ALU_SUB, "sub", BINARY);                                                                    \
    ON(ALU_XOR, "xor", BINARY);                                                                    \
    ON(ALU_CMP, "cmp", BINARY);                                                                    \
    ON(ALU_TEST, "test", BINARY);                                                                  \
    ON(ALU_XCHG, "xchg", BINARY);                                                                  \
    ON(ALU_XADD, "xadd", BINARY);                                                                  \
    ON(ALU_CMPXCHG, "cmpxchg", BINARY);                                                            \
    ON(ALU_ROL, "rol", SHIFT);                                                                     \
    ON(ALU_ROR, "ror", SHIFT);                                                                     \
    ON(ALU_RCL, "rcl", SHIFT);                                                                     \
    ON(ALU_RCR, "rcr", SHIFT);                                                                     \
    ON(ALU_SHL, "shl", SHIFT);                                                                     \
    ON(ALU_SHR, "shr", SHIFT);                                                                     \
    ON(ALU_SAL, "sal", SHIFT);                                                                     \
    ON(ALU_SAR, "sar", SHIFT);                                                                     \
    ON(ALU_INC, "inc", UNARY);                                                                     \
    ON(ALU_DEC, "dec", UNARY);                                                                     \
    ON(ALU_NOT, "not", UNARY);                                                                     \
    ON(ALU_NEG, "neg", UNARY);                                                                     \
    ON(ALU_MUL, "mul", UNARY);                                                                     \
    ON(ALU_IMUL_WIDE, "imul", UNARY);                                                              \
    ON(ALU_DIV, "div", UNARY);                                                                     \
    ON(ALU_IDIV, "idiv", UNARY)

static void run_on_bytes(struct alu *alu, enum alu_operation operation)
{
    switch (operation) {
        IN_EVERY_SIZE(ON_BYTES);
    default:
        break;
    }
}

/* TZCNT and LZCNT are BSF and BSR with REP, which is all that they are on an older processor. */
static void run_on_words(struct alu *alu, enum alu_operation operation)
{
    switch (operation) {
        IN_EVERY_SIZE(ON_WORDS);
        ON_WORDS(ALU_IMUL, "imul", BINARY);
        ON_WORDS(ALU_BT, "bt", BINARY);
        ON_WORDS(ALU_BTS, "bts", BINARY);
        ON_WORDS(ALU_BTR, "btr", BINARY);
        ON_WORDS(ALU_BTC, "btc", BINARY);
        ON_WORDS(ALU_BSF, "bsf", BINARY);
        ON_WORDS(ALU_BSR, "bsr", BINARY);
        ON_WORDS(ALU_TZCNT, "tzcnt", BINARY);
        ON_WORDS(ALU_LZCNT, "lzcnt", BINARY);
        ON_WORDS(ALU_POPCNT, "popcnt", BINARY);
        ON_WORDS(ALU_SHLD, "shld", DOUBLE_SHIFT);
        ON_WORDS(ALU_SHRD, "shrd", DOUBLE_SHIFT);
    default:
        break;
    }
}

/* Asked first, since a division error here would be the VMM's own. */
static bool quotient_fits(const struct alu *alu, bool is_signed)
{
    unsigned bits = 8U * alu->size;
    uint64_t high = low_bytes(alu->size == 1 ? alu->rax >> bits : alu->rdx, alu->size);

    if (!is_signed)
        return high < low_bytes(alu->left, alu->size);

    uint64_t divisor = sign_extend(alu->left, alu->size);
    high = sign_extend(high, alu->size);
    __uint128_t dividend = (__uint128_t)(int64_t)high << bits | low_bytes(alu->rax, alu->size);
    uint64_t too_large = BIT(bits - 1) + ((int64_t)(high ^ divisor) < 0);

    dividend = (int64_t)high < 0 ? 0 - dividend : dividend;
    divisor = (int64_t)divisor < 0 ? 0 - divisor : divisor;
    return dividend < (__uint128_t)too_large * divisor;
}

bool alu_run(struct alu *alu, enum alu_operation operation)
{
    uint64_t other_flags = alu->rflags & ~STATUS_FLAGS;

    if (operation == ALU_MOV || operation == ALU_MOVBE) {
        uint64_t swapped = __builtin_bswap64(alu->right) >> (64 - 8 * alu->size);
        set_register(&alu->left, alu->size, operation == ALU_MOV ? alu->right : swapped);
        return true;
    }
    if ((operation == ALU_DIV || operation == ALU_IDIV) &&
        !quotient_fits(alu, operation == ALU_IDIV))
        return false;

    alu->rflags &= STATUS_FLAGS;
    if (alu->size == 1)
        run_on_bytes(alu, operation);
    else
        run_on_words(alu, operation);
    alu->rflags = (alu->rflags & STATUS_FLAGS) | other_flags;
    return true;
}

/* The conditions come in pairs, of which the second is the opposite. */
bool alu_condition_holds(uint64_t rflags, uint32_t condition)
{
    bool zero = rflags & RFLAGS_ZF;
    bool below = rflags & RFLAGS_CF;
    bool less = !(rflags & RFLAGS_SF) != !(rflags & RFLAGS_OF);
    const bool holds[] = {rflags & RFLAGS_OF, below, zero,        below || zero, rflags & RFLAGS_SF,
                          rflags & RFLAGS_PF, less,  less || zero};

    return holds[condition >> 1 & 7] != (condition & 1);
}
