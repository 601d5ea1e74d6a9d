/*
 * INS and OUTS are the instructions that the VMM has to decode and carry out itself. What their
 * bytes mean depends on the guest's mode, so this guest runs each form in each mode.
 */
#include "lib/string.h"
#include "tests/guests/support/check.h"
#include "tests/guests/support/transfer.h"

#define BUFFER_OFFSET 0xf101 /* unaligned, and below the image in each data segment */
#define ELEMENTS      3
#define UNUSED_BITS   UINT64_C(0x5a5a5a5a5a5a5a5a)

struct form {
    const char *name;
    enum direction direction;
    unsigned width;
    uint8_t prefixes[4];
    enum x86_segment_name segment; /* that the instruction ends up using */
    bool count_zero;
    bool backwards;
    bool wraps; /* around the end of a 16-bit offset */
};

const char guest_name[] = "strings";

static const struct mode modes[] = {
    {"real mode", 16, PAGING_OFF, false},
    {"protected mode", 32, PAGING_OFF, false},
    {"32-bit paging", 32, PAGING_32_BIT, false},
    {"PAE", 32, PAGING_PAE, false},
    {"compatibility mode", 32, PAGING_4_LEVEL, false},
    {"64-bit mode", 64, PAGING_4_LEVEL, false},
};

static const struct form forms[] = {
    {"once", INS, 1, {0}, .segment = X86_ES},
    {"once", INS, 2, {0}, .segment = X86_ES},
    {"once", INS, 4, {0}, .segment = X86_ES},
    {"once", OUTS, 1, {0}, .segment = X86_DS},
    {"once", OUTS, 2, {0}, .segment = X86_DS},
    {"once", OUTS, 4, {0}, .segment = X86_DS},
    {"REP", INS, 1, {PREFIX_REP}, .segment = X86_ES},
    {"REP", INS, 2, {PREFIX_REP}, .segment = X86_ES},
    {"REP", INS, 4, {PREFIX_REP}, .segment = X86_ES},
    {"REP", OUTS, 1, {PREFIX_REP}, .segment = X86_DS},
    {"REP", OUTS, 2, {PREFIX_REP}, .segment = X86_DS},
    {"REP", OUTS, 4, {PREFIX_REP}, .segment = X86_DS},
    {"count 0", INS, 1, {PREFIX_REP}, X86_ES, .count_zero = true},
    {"count 0", OUTS, 1, {PREFIX_REP}, X86_DS, .count_zero = true},
    {"backwards", INS, 2, {PREFIX_REP}, X86_ES, .backwards = true},
    {"backwards", OUTS, 4, {PREFIX_REP}, X86_DS, .backwards = true},
    {"address size", INS, 4, {PREFIX_ADDRESS_SIZE, PREFIX_REP}, .segment = X86_ES},
    {"address size", OUTS, 2, {PREFIX_REP, PREFIX_ADDRESS_SIZE}, .segment = X86_DS},
    {"wrapping", INS, 1, {PREFIX_REP}, X86_ES, .wraps = true},
    {"wrapping", OUTS, 1, {PREFIX_ADDRESS_SIZE, PREFIX_REP}, X86_DS, .wraps = true},
    {"ES override", OUTS, 1, {PREFIX_ES}, .segment = X86_ES},
    {"CS override", OUTS, 1, {PREFIX_CS}, .segment = X86_CS},
    {"SS override", OUTS, 1, {PREFIX_SS}, .segment = X86_SS},
    {"FS override", OUTS, 2, {PREFIX_FS, PREFIX_REP}, .segment = X86_FS},
    {"GS override", OUTS, 4, {PREFIX_REP, PREFIX_GS}, .segment = X86_GS},
    {"override ignored", INS, 1, {PREFIX_FS}, .segment = X86_ES},
};

/* One form in one mode. */
struct layout {
    uint64_t base;
    uint64_t start;
    int64_t step;
    uint64_t address_mask;
    uint64_t register_mask;
    unsigned count;
};

static bool has_prefix(const struct form *form, uint8_t prefix)
{
    for (size_t i = 0; i < COUNT_OF(form->prefixes); i++) {
        if (form->prefixes[i] == prefix)
            return true;
    }
    return false;
}

static uint64_t first_offset(const struct form *form, unsigned address_bits)
{
    /* Real mode's CS and SS cover only the start of the image, which .bss may lie beyond. */
    __attribute__((section(".data"))) static uint8_t in_image[3]; /* a byte and its neighbours */

    if (form->segment == X86_CS || form->segment == X86_SS)
        return (uintptr_t)&in_image[1] - mode_segment_base(form->segment);
    return form->wraps && address_bits == 16 ? UINT16_MAX : BUFFER_OFFSET;
}

static struct layout lay_out(const struct mode *mode, const struct form *form)
{
    unsigned address_bits = mode->code_bits;
    unsigned count = has_prefix(form, PREFIX_REP) ? ELEMENTS : 1;

    if (has_prefix(form, PREFIX_ADDRESS_SIZE))
        address_bits = mode->code_bits == 32 ? 16 : 32;

    return (struct layout){
        .base = mode_segment_base(form->segment),
        .start = first_offset(form, address_bits),
        .step = form->backwards ? -(int64_t)form->width : form->width,
        .address_mask = UINT64_MAX >> (64 - address_bits),
        .register_mask = mode->code_bits == 64 ? UINT64_MAX : UINT32_MAX,
        .count = form->count_zero ? 0 : count,
    };
}

static uint64_t offset_of(const struct layout *layout, int64_t element)
{
    return (layout->start + (uint64_t)(element * layout->step)) & layout->address_mask;
}

static uint8_t *memory_of(const struct layout *layout, int64_t element)
{
    return (uint8_t *)(layout->base + offset_of(layout, element));
}

/* Bits beyond the address size hold junk, which the instruction must ignore. */
static uint64_t with_junk(const struct layout *layout, uint64_t value)
{
    return value | (UNUSED_BITS & layout->register_mask & ~layout->address_mask);
}

/* A 16-bit update keeps the junk, and a 32-bit one clears it. */
static uint64_t after_update(const struct layout *layout, uint64_t value)
{
    return layout->address_mask == UINT16_MAX ? with_junk(layout, value) : value;
}

/* The elements, and one more on each side. */
static void fill_memory(const struct form *form, const struct layout *layout, bool with_data)
{
    for (int64_t i = -1; i <= layout->count; i++)
        memset(memory_of(layout, i), UNTOUCHED, form->width);
    for (unsigned i = 0; with_data && i < layout->count; i++) {
        for (unsigned byte = 0; byte < form->width; byte++)
            memory_of(layout, i)[byte] = element_byte(i, byte);
    }
}

static void check_memory(const struct form *form, const struct layout *layout)
{
    for (unsigned byte = 0; byte < form->width; byte++) {
        check("byte before", memory_of(layout, -1)[byte], UNTOUCHED);
        check("byte after", memory_of(layout, layout->count)[byte], UNTOUCHED);
        for (unsigned i = 0; i < layout->count; i++)
            check("byte in memory", memory_of(layout, i)[byte], element_byte(i, byte));
    }
}

static void run_form(const struct mode *mode, const struct form *form)
{
    const struct layout layout = lay_out(mode, form);
    struct trial trial = {
        .rcx = with_junk(&layout, form->count_zero ? 0 : ELEMENTS),
        .rsi = with_junk(&layout, layout.start),
        .rdi = with_junk(&layout, layout.start),
        .rflags = form->backwards ? RFLAGS_DF : 0,
    };

    check_group("%s, %u-byte %s, %s", mode->name, form->width, direction_name(form->direction),
                form->name);
    transfer_encode(&trial, mode, form->prefixes, form->direction, form->width);
    fill_memory(form, &layout, form->direction == OUTS);
    transfer_begin(form->direction, layout.count);

    const struct outcome got = mode_run(&trial);
    uint64_t end = after_update(&layout, offset_of(&layout, layout.count));

    check("exception", got.vector, NO_TRAP);
    check("RIP advance", got.advance, trial.code_size);
    check("RCX", got.rcx, has_prefix(form, PREFIX_REP) ? after_update(&layout, 0) : trial.rcx);
    check("RSI", got.rsi, form->direction == OUTS ? end : trial.rsi);
    check("RDI", got.rdi, form->direction == INS ? end : trial.rdi);
    transfer_check_device(form->direction, form->width, layout.count);
    check_memory(form, &layout);

    /* Data left here would let a later form pass through the wrong segment. */
    fill_memory(form, &layout, false);
}

int guest_main(const char *cmdline)
{
    (void)cmdline;
    for (size_t m = 0; m < COUNT_OF(modes); m++) {
        mode_select(&modes[m]);
        for (size_t f = 0; f < COUNT_OF(forms); f++) {
            /* 64-bit mode ignores ES's base, but QEMU, the reference, adds it after an override. */
            if (modes[m].code_bits != 64 || !has_prefix(&forms[f], PREFIX_ES))
                run_form(&modes[m], &forms[f]);
        }
    }
    return check_report();
}
