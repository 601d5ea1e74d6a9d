/* This computer's own processor runs each instruction on its memory, and the VMM must agree. */
#include "tests/guests/support/forms.h"
#include "tests/unit/fake_pc.h"
#include "vmm-user/x86/cpu/mmio_access.h"

#define CODE   0x8000
#define MIDDLE 0xff000100
#define TRIES  40

static void check_form(const struct sample_form *form, uint64_t seed)
{
    static _Alignas(256) uint8_t page[512];
    uint8_t *native = page + 256 - FORM_REACH;
    struct form_registers wanted = form_start(&seed, native, (uintptr_t)native + FORM_REACH);
    uint64_t *gpr = fake.record.gpr;
    const uint64_t shift = MIDDLE - wanted.rdi;

    wanted.rflags |= seed >> 50 & 1 ? RFLAGS_DF : 0;
    fake_flat_mode(64, CODE);
    fake.guest.rflags = wanted.rflags;
    fake.guest.segment[X86_CS].selector = (uint16_t)READ_REGISTER(cs);
    fake.skipped = 0;
    memcpy(ram + CODE, form->code, form->length);
    memcpy(gpr,
           (const uint64_t[]){wanted.rax, wanted.rcx, wanted.rdx, wanted.rbx, 0, 0,
                              wanted.rsi + shift, MIDDLE, 0, wanted.r9},
           10 * sizeof(*gpr));
    for (unsigned i = 0; i < 2 * FORM_REACH; i++)
        mmio_write(MIDDLE - FORM_REACH + i, 1, native[i]);

    form_run(form->code, &wanted);
    mmio_access_emulate(&(struct vmm_exit){.address = MIDDLE});

    struct form_registers got = {gpr[X86_RAX], gpr[X86_RCX],         gpr[X86_RDX],
                                 gpr[X86_RBX], gpr[X86_RSI] - shift, gpr[X86_RDI] - shift,
                                 gpr[9],       wanted.rflags};
    bool same = memcmp(&got, &wanted, sizeof(got)) == 0 && fake.skipped == form->length &&
                !((fake.guest.rflags ^ wanted.rflags) & STATUS_FLAGS & ~form->undefined_flags);
    for (unsigned i = 0; i < 2 * FORM_REACH; i++)
        same = same && mmio_read(MIDDLE - FORM_REACH + i, 1) == native[i];
    if (!same)
        fail_msg("%s differs", form->text);
}

PC_TEST(every_form_does_what_the_processor_does)
{
    uint64_t seed = 0;

    assert_true(sample_forms_end - sample_forms > 200);
    for (const struct sample_form *form = sample_forms; form < sample_forms_end; form++) {
        for (unsigned i = 0; i < TRIES; i++)
            check_form(form, ++seed);
    }
}
