#include "tests/guests/support/modes.h"

#include "lib/string.h"

#define LOW_MEMORY_SIZE  (384 * KIB)
#define TABLE_COUNT      16
#define PAE_ROOT_ENTRIES 4
#define PTE_OPEN         (PTE_PRESENT | PTE_WRITABLE | PTE_USER)
#define RFLAGS_IOPL_3    0x3000
#define ENTRY_SIZE       16 /* of an exception stub in mode_switch.asm */

/*
 * Real mode reaches the start of the image, just above 1 MiB, through a high segment. Its two low
 * bits are 0: if a VM entry follows the setting of CR0.PE, as under KVM, Bochs takes them for the
 * CPL.
 */
#define HIGH_SEGMENT   0xfffc
#define PARAGRAPH_SIZE UINT64_C(16)
#define HIGH_BASE      (HIGH_SEGMENT * PARAGRAPH_SIZE)

/* mode_switch.asm knows the first five. */
enum selector {
    CODE_64 = 0x08,
    FLAT_DATA = 0x10,
    CODE_32 = 0x18,
    CODE_16 = 0x20,
    STACK_16 = 0x28,
    USER_CODE_64 = 0x30 | 3,
    USER_CODE_32 = 0x38 | 3,
    USER_STACK = 0x40 | 3,
    TSS_SELECTOR = 0x48,
    BASED_DATA = 0x58 | 3, /* one descriptor for each of ES to GS */
    GDT_SIZE = 0x88,
};

/* Shared with mode_switch.asm. */
struct machine {
    uint64_t cr0, cr3, cr4, efer;
    uint64_t rip, rflags, rcx, rdx, rsi, rdi;
    uint64_t selector[X86_GS + 1];
    uint64_t frame; /* the stack pointer in the exception stub */
    struct table_pointer idt;
};

extern struct machine machine;
extern uint8_t trial_code[], trial_stack_top[];
extern const char entries_16[], entries_32[], entries_64[];
extern const char image_start[], image_end[];
void switch_and_run(void);

static const uint64_t segment_bases[X86_GS + 1] = {
    [X86_DS] = 0x20000,
    [X86_ES] = 0x30000,
    [X86_FS] = 0x40000,
    [X86_GS] = 0x50000,
};

static const struct {
    unsigned levels;
    unsigned index_bits;
} formats[] = {
    [PAGING_32_BIT] = {2, 10},
    [PAGING_PAE] = {3, 9},
    [PAGING_4_LEVEL] = {4, 9},
};

static const struct mode *mode;
static _Alignas(PAGE_SIZE) uint8_t tables[TABLE_COUNT][PAGE_SIZE];
static size_t tables_used;
static uint64_t gdt[GDT_SIZE / DESCRIPTOR_SIZE];
static uint64_t idt[2 * VECTOR_EXCEPTION_COUNT];
static uint32_t tss[TSS_SIZE / sizeof(uint32_t)];

static bool is_real(void)
{
    return mode->code_bits == 16;
}

static bool is_long(void)
{
    return mode->paging == PAGING_4_LEVEL;
}

static void describe(unsigned selector, uint64_t base, uint64_t limit, uint64_t attributes)
{
    gdt[selector / DESCRIPTOR_SIZE] = segment_descriptor(base, limit, attributes);
}

static void describe_4_gib(unsigned selector, uint64_t base, uint64_t attributes)
{
    describe(selector, base, SEGMENT_LIMIT_MAX, attributes | SEGMENT_GRANULAR);
}

static void load_gdt(void)
{
    const struct table_pointer pointer = {sizeof(gdt) - 1, (uintptr_t)gdt};
    const uint64_t user_data = SEGMENT_DATA | SEGMENT_BIG | SEGMENT_RING_3;

    describe_4_gib(CODE_64, 0, SEGMENT_TEXT | SEGMENT_LONG);
    describe_4_gib(CODE_32, 0, SEGMENT_TEXT | SEGMENT_BIG);
    describe_4_gib(FLAT_DATA, 0, SEGMENT_DATA | SEGMENT_BIG);
    describe(CODE_16, HIGH_BASE, UINT16_MAX, SEGMENT_TEXT);
    describe(STACK_16, HIGH_BASE, UINT16_MAX, SEGMENT_DATA);
    describe_4_gib(USER_CODE_64, 0, SEGMENT_TEXT | SEGMENT_LONG | SEGMENT_RING_3);
    describe_4_gib(USER_CODE_32, 0, SEGMENT_TEXT | SEGMENT_BIG | SEGMENT_RING_3);
    describe_4_gib(USER_STACK, 0, user_data);
    describe(TSS_SELECTOR, (uintptr_t)tss, sizeof(tss) - 1, SEGMENT_PRESENT | SEGMENT_TYPE_TSS);
    for (unsigned i = 0; i < COUNT_OF(segment_bases); i++)
        describe_4_gib(BASED_DATA + i * DESCRIPTOR_SIZE, segment_bases[i], user_data);

    /* The 64-bit RSP0 lies where the 32-bit TSS has ESP0 and SS0. */
    tss[1] = (uint32_t)(uintptr_t)trial_stack_top;
    tss[2] = is_long() ? 0 : FLAT_DATA;
    __asm__ volatile("lgdt %0; ltr %w1" : : "m"(pointer), "r"(TSS_SELECTOR) : "memory");
}

static void build_idt(void)
{
    memset(idt, 0, sizeof(idt));
    for (size_t vector = 0; vector < VECTOR_EXCEPTION_COUNT; vector++) {
        size_t offset = vector * ENTRY_SIZE;

        if (is_real()) {
            const uint16_t far_pointer[] = {(uint16_t)((uintptr_t)entries_16 + offset - HIGH_BASE),
                                            HIGH_SEGMENT};
            memcpy((uint32_t *)idt + vector, far_pointer, sizeof(far_pointer));
        } else if (is_long()) {
            idt[2 * vector] = gate_descriptor(CODE_64, (uintptr_t)entries_64 + offset);
        } else {
            idt[vector] = gate_descriptor(CODE_32, (uintptr_t)entries_32 + offset);
        }
    }
}

static uint64_t level_size(unsigned level)
{
    return PAGE_SIZE << (level - 1) * formats[mode->paging].index_bits;
}

/* Every table and frame is below 4 GiB, so the high half of a 64-bit entry stays 0. */
static uint32_t *find_entry(uint64_t linear, unsigned leaf_level)
{
    uint64_t entry_count = BIT(formats[mode->paging].index_bits);
    uint8_t *table = tables[0];

    for (unsigned level = formats[mode->paging].levels;; level--) {
        uint64_t index = linear / level_size(level) % entry_count;
        uint32_t *entry = (uint32_t *)(table + index * (PAGE_SIZE / entry_count));
        bool has_rights = mode->paging != PAGING_PAE || level != 3;

        if (level == leaf_level)
            return entry;
        if (*entry == 0) {
            void *next = memset(tables[tables_used++], 0, PAGE_SIZE);
            *entry = (uint32_t)((uintptr_t)next | (has_rights ? PTE_OPEN : PTE_PRESENT));
        }
        table = (uint8_t *)(*entry & PTE_ADDRESS);
    }
}

static void map_one_to_one(uint64_t start, uint64_t end)
{
    for (uint64_t page = start; page < end; page += PAGE_SIZE)
        *find_entry(page, 1) = (uint32_t)(page | PTE_OPEN);
}

uint64_t mode_page_size(void)
{
    return level_size(mode->large_pages ? 2 : 1);
}

volatile uint32_t *mode_map(uint64_t linear, uint64_t physical, uint64_t flags)
{
    uint32_t *entry = find_entry(linear, mode->large_pages ? 2 : 1);

    *entry = (uint32_t)(physical | flags | (mode->large_pages ? PTE_LARGE : 0));
    return entry;
}

void mode_select(const struct mode *new_mode)
{
    mode = new_mode;
    load_gdt();
    build_idt();
    if (mode->paging == PAGING_OFF)
        return;

    memset(tables[0], 0, PAGE_SIZE);
    tables_used = 1;
    map_one_to_one(0, LOW_MEMORY_SIZE);
    map_one_to_one((uintptr_t)image_start, (uintptr_t)image_end);
}

uint64_t mode_segment_base(enum x86_segment_name segment)
{
    if (is_real() && (segment == X86_CS || segment == X86_SS))
        return HIGH_BASE;
    if (mode->code_bits == 64 && segment != X86_FS && segment != X86_GS)
        return 0;
    return segment_bases[segment];
}

static void choose_selectors(bool in_ring3)
{
    for (size_t i = 0; i < COUNT_OF(segment_bases); i++)
        machine.selector[i] =
            is_real() ? segment_bases[i] / PARAGRAPH_SIZE : BASED_DATA + i * DESCRIPTOR_SIZE;

    if (is_real()) {
        machine.selector[X86_CS] = HIGH_SEGMENT;
        machine.selector[X86_SS] = HIGH_SEGMENT;
    } else if (in_ring3) {
        machine.selector[X86_CS] = mode->code_bits == 64 ? USER_CODE_64 : USER_CODE_32;
        machine.selector[X86_SS] = USER_STACK;
    } else {
        machine.selector[X86_CS] = mode->code_bits == 64 ? CODE_64 : CODE_32;
        machine.selector[X86_SS] = FLAT_DATA;
    }
}

/* Words on the exception stack have the width of the handler's code. */
static uint64_t frame_word(size_t index)
{
    size_t size = is_long() ? sizeof(uint64_t) : mode->code_bits / 8;
    uint64_t word = 0;

    memcpy(&word, (const void *)(mode_segment_base(X86_SS) + machine.frame + index * size), size);
    return word;
}

static struct outcome read_outcome(void)
{
    uint64_t vector = frame_word(0);
    bool has_error_code = !is_real() && vector >= VECTOR_DF && vector <= VECTOR_PF;

    return (struct outcome){
        .vector = vector == VECTOR_UD ? NO_TRAP : vector,
        .error_code = has_error_code ? frame_word(1) : 0,
        .cr2 = READ_REGISTER(cr2),
        .advance = frame_word(has_error_code ? 2 : 1) - machine.rip,
        .rcx = machine.rcx,
        .rsi = machine.rsi,
        .rdi = machine.rdi,
    };
}

/* QEMU marks PAE's top entries as accessed. That bit is reserved there, so KVM refuses them. */
static void clean_pae_root(void)
{
    uint32_t *root = (uint32_t *)tables[0];

    for (size_t i = 0; i < PAE_ROOT_ENTRIES; i++)
        root[2 * i] &= ~(uint32_t)PTE_ACCESSED;
}

struct outcome mode_run(const struct trial *trial)
{
    /* UD2 follows the instruction, so that success too comes back as an exception. */
    static const uint8_t ud2[] = {0x0f, 0x0b};

    memcpy(trial_code, trial->code, trial->code_size);
    memcpy(trial_code + trial->code_size, ud2, sizeof(ud2));

    machine = (struct machine){
        .cr0 = CR0_ET | (is_real() ? 0 : CR0_PE) | (mode->paging == PAGING_OFF ? 0 : CR0_PG) |
               (trial->without_write_protect ? 0 : CR0_WP),
        .cr3 = (uintptr_t)tables[0],
        .cr4 = (mode->paging >= PAGING_PAE ? CR4_PAE : 0) | (mode->large_pages ? CR4_PSE : 0),
        .efer = is_long() ? EFER_LME : 0,
        .rip = (uintptr_t)trial_code - mode_segment_base(X86_CS),
        .rflags = trial->rflags | RFLAGS_ALWAYS | RFLAGS_IOPL_3,
        .rcx = trial->rcx,
        .rdx = trial->rdx,
        .rsi = trial->rsi,
        .rdi = trial->rdi,
        .idt = {sizeof(idt) - 1, (uintptr_t)idt},
    };
    choose_selectors(trial->in_ring3);
    if (mode->paging == PAGING_PAE)
        clean_pae_root();
    switch_and_run();
    return read_outcome();
}
