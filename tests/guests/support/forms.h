/* Instructions that touch memory, in forms.asm, for comparing what a device gives with what RAM
 * does. */
#ifndef TESTS_GUESTS_SUPPORT_FORMS_H
#define TESTS_GUESTS_SUPPORT_FORMS_H

#include "lib/base.h"

/* An instruction stays within this many bytes of RDI, on either side. */
#define FORM_REACH UINT64_C(64)

struct sample_form {
    const uint8_t *code; /* then RET */
    uint64_t length;
    const char *text;
    uint64_t undefined_flags;
};

/* RCX is small. RSI points FORM_REACH / 2 bytes below RDI. */
struct form_registers {
    uint64_t rax, rcx, rdx, rbx, rsi, rdi, r9, rflags;
};

#define STATUS_FLAGS UINT64_C(0x8d5)

extern const struct sample_form sample_forms[], sample_forms_end[];

void form_run(const uint8_t *code, struct form_registers *registers);

static inline uint64_t form_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return *seed ^ *seed >> 29;
}

/* RDX is 0 and no byte of memory is, so that a division fits. RAX often equals the operand. */
static inline struct form_registers form_start(uint64_t *seed, uint8_t memory[2 * FORM_REACH],
                                               uint64_t middle)
{
    uint64_t operand = 0;

    for (unsigned i = 0; i < 2 * FORM_REACH; i++)
        memory[i] = (uint8_t)(form_random(seed) >> 32 | 0x10);
    for (unsigned i = 0; i < sizeof(operand); i++)
        operand |= (uint64_t)memory[FORM_REACH + i] << 8 * i;
    return (struct form_registers){
        .rax = form_random(seed) >> 40 & 1 ? operand : form_random(seed),
        .rcx = (form_random(seed) >> 40) % 4 + 1,
        .rbx = form_random(seed),
        .rsi = middle - FORM_REACH / 2,
        .rdi = middle,
        .r9 = (form_random(seed) >> 40) % 256 - 128,
        .rflags = (form_random(seed) >> 32 & STATUS_FLAGS) | 2,
    };
}

#endif
