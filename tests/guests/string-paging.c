/*
 * To carry out INS and OUTS the VMM walks the guest's page tables, and must do all that the CPU
 * would: follow each page separately, check rights, set accessed and dirty bits, and raise a page
 * fault that the guest can repair and restart from.
 *
 * The buffer starts in one page and ends in the next, whose frame is lower. Its third element lies
 * across the border.
 */
#include "tests/guests/support/airlock.h"
#include "tests/guests/support/check.h"
#include "tests/guests/support/transfer.h"

#define LOW_BORDER   UINT64_C(0xc0000000)
#define HIGH_BORDER  UINT64_C(0xffff808000000000)
#define FIRST_FRAME  (16 * MIB)
#define SECOND_FRAME (8 * MIB)

#define WIDTH          4U
#define ELEMENTS       4U
#define WHOLE_IN_FIRST 2U
#define BYTES_IN_FIRST (WHOLE_IN_FIRST * WIDTH + 1)

#define PAGE_OPEN       (PTE_PRESENT | PTE_WRITABLE | PTE_USER)
#define PAGE_READ_ONLY  (PTE_PRESENT | PTE_USER)
#define PAGE_SUPERVISOR (PTE_PRESENT | PTE_WRITABLE)
#define PAGE_ABSENT     (PTE_WRITABLE | PTE_USER)

struct space {
    struct mode mode;
    uint64_t border;
};

struct attempt {
    const char *name;
    enum direction direction;
    uint32_t second_page;
    bool faults;
    bool in_ring3;
    bool without_write_protect;
};

const char guest_name[] = "string-paging";

static bool cr2_is_loaded;

static const struct space spaces[] = {
    {{"32-bit paging, 4 KiB", 32, PAGING_32_BIT, false}, LOW_BORDER},
    {{"32-bit paging, 4 MiB", 32, PAGING_32_BIT, true}, LOW_BORDER},
    {{"PAE, 4 KiB", 32, PAGING_PAE, false}, LOW_BORDER},
    {{"PAE, 2 MiB", 32, PAGING_PAE, true}, LOW_BORDER},
    {{"compatibility mode", 32, PAGING_4_LEVEL, false}, LOW_BORDER},
    {{"64-bit mode, 2 MiB", 64, PAGING_4_LEVEL, true}, LOW_BORDER},
    {{"64-bit mode, high address", 64, PAGING_4_LEVEL, false}, HIGH_BORDER},
};

static const struct attempt attempts[] = {
    {"open page", INS, PAGE_OPEN, .faults = false},
    {"open page", OUTS, PAGE_OPEN, .faults = false},
    {"absent page", INS, PAGE_ABSENT, .faults = true},
    {"absent page", OUTS, PAGE_ABSENT, .faults = true},
    {"read-only page", INS, PAGE_READ_ONLY, .faults = true},
    {"read-only page", OUTS, PAGE_READ_ONLY, .faults = false},
    {"read-only page without WP", INS, PAGE_READ_ONLY, .without_write_protect = true},
    {"read-only page from ring 3", INS, PAGE_READ_ONLY, .faults = true, .in_ring3 = true,
     .without_write_protect = true},
    {"supervisor page from ring 3", INS, PAGE_SUPERVISOR, .faults = true, .in_ring3 = true},
    {"supervisor page from ring 3", OUTS, PAGE_SUPERVISOR, .faults = true, .in_ring3 = true},
};

static uint8_t *buffer_byte(unsigned index)
{
    if (index < BYTES_IN_FIRST)
        return (uint8_t *)(FIRST_FRAME + mode_page_size() - BYTES_IN_FIRST + index);
    return (uint8_t *)(SECOND_FRAME + index - BYTES_IN_FIRST);
}

static uint8_t byte_after(unsigned elements, unsigned index)
{
    return index / WIDTH < elements ? element_byte(index / WIDTH, index % WIDTH) : UNTOUCHED;
}

/* `start` is the first trial: the progress is counted from there. */
static void check_progress(const struct trial *start, const struct outcome *got,
                           enum direction direction, unsigned done)
{
    uint64_t bytes = (uint64_t)done * WIDTH;

    check("RCX", got->rcx, ELEMENTS - done);
    check("RSI", got->rsi, start->rsi + (direction == OUTS ? bytes : 0));
    check("RDI", got->rdi, start->rdi + (direction == INS ? bytes : 0));
    if (direction == INS) {
        for (unsigned i = 0; i <= ELEMENTS * WIDTH; i++)
            check("byte in memory", *buffer_byte(i), byte_after(done, i));
    }
}

static void check_fault(const struct space *space, const struct attempt *attempt,
                        const struct outcome *got)
{
    uint64_t error_code = (attempt->second_page & PTE_PRESENT ? PAGE_FAULT_PRESENT : 0) |
                          (attempt->direction == INS ? PAGE_FAULT_WRITE : 0) |
                          (attempt->in_ring3 ? PAGE_FAULT_USER : 0);

    check("fault", got->vector, VECTOR_PF);
    check("error code", got->error_code, error_code);
    if (cr2_is_loaded)
        check("CR2", got->cr2, space->border);
    check("RIP advance at the fault", got->advance, 0);
}

static void run_attempt(const struct space *space, const struct attempt *attempt)
{
    static const uint8_t prefixes[] = {PREFIX_REP, 0};
    const enum direction direction = attempt->direction;
    const uint64_t used = PTE_ACCESSED | (direction == INS ? PTE_DIRTY : 0);
    struct trial trial = {
        .in_ring3 = attempt->in_ring3,
        .without_write_protect = attempt->without_write_protect,
        .rcx = ELEMENTS,
        .rsi = space->border - BYTES_IN_FIRST - mode_segment_base(X86_DS),
        .rdi = space->border - BYTES_IN_FIRST - mode_segment_base(X86_ES),
    };
    volatile uint32_t *first = mode_map(space->border - mode_page_size(), FIRST_FRAME, PAGE_OPEN);
    volatile uint32_t *second = mode_map(space->border, SECOND_FRAME, attempt->second_page);

    check_group("%s, %s, %s", space->mode.name, direction_name(direction), attempt->name);
    transfer_encode(&trial, &space->mode, prefixes, direction, WIDTH);
    for (unsigned i = 0; i <= ELEMENTS * WIDTH; i++)
        *buffer_byte(i) = byte_after(direction == OUTS ? ELEMENTS : 0, i);
    transfer_begin(direction, ELEMENTS);
    WRITE_REGISTER(cr2, 0);

    struct outcome got = mode_run(&trial);
    if (attempt->faults) {
        check_fault(space, attempt, &got);
        check_progress(&trial, &got, direction, WHOLE_IN_FIRST);
        check("refused page is clean", *second & PTE_DIRTY, 0);

        struct trial restart = trial;
        restart.rcx = got.rcx;
        restart.rsi = got.rsi;
        restart.rdi = got.rdi;
        *second |= PAGE_OPEN;
        got = mode_run(&restart);
    }

    check("exception", got.vector, NO_TRAP);
    check("RIP advance", got.advance, trial.code_size);
    check_progress(&trial, &got, direction, ELEMENTS);
    transfer_check_device(direction, WIDTH, ELEMENTS);
    check("first page's A and D", *first & (PTE_ACCESSED | PTE_DIRTY), used);
    check("second page's A and D", *second & (PTE_ACCESSED | PTE_DIRTY), used);
}

int guest_main(const char *cmdline)
{
    cr2_is_loaded = !cpu_is_bochs_svm(cmdline);
    if (!cr2_is_loaded)
        skip("CR2 after a page fault", "Bochs's VMRUN does not load it from the VMCB");
    for (size_t s = 0; s < COUNT_OF(spaces); s++) {
        mode_select(&spaces[s].mode);
        for (size_t a = 0; a < COUNT_OF(attempts); a++)
            run_attempt(&spaces[s], &attempts[a]);
    }
    return check_report();
}
