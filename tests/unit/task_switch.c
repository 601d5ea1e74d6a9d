/* The corners of a task switch. tests/guests/tasks.asm takes the usual ways on a processor. */
#include "vmm-user/x86/cpu/task_switch.h"
#include "tests/unit/fake_hypervisor.h"
#include "vmm-user/x86/cpu/paging.h"

enum {
    GDT = 0x1000,
    OLD_TSS = 0x2000,
    NEW_TSS = 0x3000,
    LDT = 0x4000,
    RIP = 0x8000,
    NEW_RIP = 0x9000,
    NEW_STACK = 0xa000,

    CODE = 0x08,
    DATA = 0x10,
    OLD = 0x18,
    NEW = 0x20,
    SPARE = 0x28,

    /* Of a 32-bit TSS. */
    EIP = 32,
    EFLAGS = 36,
    ESP = 56,
    ES = 72,
    CS = 76,
    SS = 80,
    DS = 84,
    LDTR = 96,
};

#define FAULT(vector) (EVENT_VALID | EVENT_EXCEPTION | EVENT_HAS_ERROR_CODE | (vector))

static void describe(uint64_t at, uint64_t base, uint64_t limit, uint64_t attributes)
{
    poke(at, limit | base << 16 | attributes << 40, 8);
}

static void reset(void)
{
    fake_reset();
    paging_init(36, true, true);
    fake_flat_mode(32, RIP);
    fake.guest.gdt = (struct x86_table){GDT, SPARE + 7};
    fake.guest.segment[X86_TR] = (struct x86_segment){OLD_TSS, 0x67, OLD, 0x8b};
    describe(GDT + CODE, 0, 0xffff, 0xcf9a);
    describe(GDT + DATA, 0, 0xffff, 0xcf92);
    describe(GDT + OLD, OLD_TSS, 0x67, 0x8b);
    describe(GDT + NEW, NEW_TSS, 0x67, 0x89);
    poke(NEW_TSS + EIP, NEW_RIP, 4);
    poke(NEW_TSS + ESP, NEW_STACK, 4);
    poke(NEW_TSS + CS, CODE, 4);
    poke(NEW_TSS + SS, DATA, 4);
}

static int set_up(void **state)
{
    (void)state;
    reset();
    return 0;
}

static void switch_by(enum x86_switch_cause cause, uint32_t event)
{
    task_switch_emulate(&(struct x86_task_switch){NEW, (uint8_t)cause, 7, event, 0x1234});
}

static void assert_raised(uint64_t vector, uint64_t error_code, uint64_t rip)
{
    assert_true(fake.exceptions > 0);
    assert_int_equal(fake.vector, vector);
    assert_int_equal(fake.error_code, error_code);
    assert_int_equal(fake.guest.rip, rip);
}

TEST_AFTER_SET_UP(only_an_instruction_is_stepped_over)
{
    switch_by(X86_SWITCH_GATE, EVENT_VALID | 4U << 8 | 0x80);
    assert_int_equal(peek(OLD_TSS + EIP, 4), RIP + 7);
    assert_int_equal(fake.guest.rip, NEW_RIP);
    assert_int_equal(fake.guest.rflags, RFLAGS_NT | RFLAGS_ALWAYS);
    assert_int_equal(peek(GDT + CODE + 5, 1), 0x9b);
    reset();
    switch_by(X86_SWITCH_GATE, EVENT_VALID | 0x80);
    assert_int_equal(peek(OLD_TSS + EIP, 4), RIP);
    assert_int_equal(fake.exceptions, 0);
}

TEST_AFTER_SET_UP(iret_clears_nt_and_the_busy_bit_of_the_task_that_it_leaves)
{
    fake.guest.rflags |= RFLAGS_NT;
    switch_by(X86_SWITCH_IRET, 0);
    assert_int_equal(peek(OLD_TSS + EFLAGS, 4), RFLAGS_ALWAYS);
    assert_int_equal(peek(GDT + OLD + 5, 1), 0x89);
    assert_int_equal(peek(NEW_TSS, 2), 0);
}

TEST_AFTER_SET_UP(a_16_bit_task_has_words_and_four_segments)
{
    static const uint16_t words[] = {0x500, 0x203, 1,    2,    3,    4, 0x600, 6,
                                     7,     8,     DATA, CODE, DATA, 0, 0};

    describe(GDT + NEW, NEW_TSS, 0x2b, 0x81);
    memcpy(ram + NEW_TSS + 14, words, sizeof(words));
    switch_by(X86_SWITCH_GATE, FAULT(VECTOR_GP));
    assert_int_equal(fake.exceptions, 0);
    assert_int_equal(fake.guest.rip, 0x500);
    assert_int_equal(fake.guest.rsp, 0x5fe);
    assert_int_equal(peek(0x5fe, 2), 0x1234);
    assert_int_equal(fake.record.gpr[X86_RDI], 8);
    assert_int_equal(fake.guest.segment[X86_ES].selector, DATA);
    assert_int_equal(fake.guest.segment[X86_FS].attributes, 0);
}

TEST_AFTER_SET_UP(a_task_may_run_in_virtual_8086_mode)
{
    poke(NEW_TSS + EFLAGS, RFLAGS_VM, 4);
    poke(NEW_TSS + DS, 0x1234, 4);
    switch_by(X86_SWITCH_JUMP, 0);
    assert_int_equal(fake.exceptions, 0);
    assert_int_equal(fake.guest.segment[X86_DS].base, 0x12340);
    assert_int_equal(fake.guest.segment[X86_CS].attributes, 0xf3);
}

TEST_AFTER_SET_UP(segments_may_come_from_the_new_tasks_ldt)
{
    describe(GDT + SPARE, LDT, 0xf, 0x82);
    describe(LDT + 8, 0x123456, 0x10, 0x80f2);
    poke(NEW_TSS + LDTR, SPARE, 4);
    poke(NEW_TSS + DS, 0xf, 4);
    switch_by(X86_SWITCH_CALL, 0);
    assert_int_equal(fake.guest.segment[X86_DS].base, 0x123456);
    assert_int_equal(fake.guest.segment[X86_DS].limit, 0x10fff);
}

TEST_AFTER_SET_UP(a_short_tss_faults_in_the_old_task_and_changes_nothing)
{
    describe(GDT + NEW, NEW_TSS, 0x66, 0x89);
    switch_by(X86_SWITCH_JUMP, 0);
    assert_raised(VECTOR_TS, NEW, RIP);
    assert_int_equal(peek(OLD_TSS + EIP, 4), 0);
    assert_int_equal(peek(GDT + OLD + 5, 1), 0x8b);
}

TEST(a_bad_segment_faults_in_the_new_task)
{
    static const struct {
        uint64_t field, selector, attributes, vector;
    } cases[] = {
        {CS, 0, 0, VECTOR_TS},          {CS, DATA, 0, VECTOR_TS},      {CS, SPARE, 0xfa, VECTOR_TS},
        {CS, SPARE, 0x1a, VECTOR_NP},   {SS, CODE, 0, VECTOR_TS},      {SS, DATA | 3, 0, VECTOR_TS},
        {SS, SPARE, 0x12, VECTOR_SS},   {DS, SPARE, 0x98, VECTOR_TS},  {DS, SPARE, 0x12, VECTOR_NP},
        {ES, DATA | 3, 0, VECTOR_TS},   {ES, SPARE + 8, 0, VECTOR_TS}, {ES, 0xc, 0, VECTOR_TS},
        {LDTR, SPARE, 0x02, VECTOR_TS}, {LDTR, DATA, 0, VECTOR_TS},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        reset();
        describe(GDT + SPARE, 0, 0xffff, cases[i].attributes);
        poke(NEW_TSS + cases[i].field, cases[i].selector, 4);
        switch_by(X86_SWITCH_JUMP, 0);
        assert_raised(cases[i].vector, cases[i].selector & ~3U, NEW_RIP);
        assert_int_equal(fake.guest.segment[X86_TR].selector, NEW);
    }
}

TEST_AFTER_SET_UP(a_fault_on_the_way_to_a_handler_escalates)
{
    poke(NEW_TSS + DS, SPARE, 4);
    switch_by(X86_SWITCH_GATE, EVENT_VALID | EVENT_EXCEPTION | VECTOR_UD);
    assert_raised(VECTOR_TS, SPARE | 1, NEW_RIP);
    switch_by(X86_SWITCH_GATE, FAULT(VECTOR_GP));
    assert_raised(VECTOR_DF, 0, NEW_RIP);
    assert_stops(switch_by(X86_SWITCH_GATE, FAULT(VECTOR_DF)), VMM_STOP_FAULT, "triple-faulted");
}

TEST_AFTER_SET_UP(the_t_bit_and_a_single_step_trap_in_the_new_task)
{
    fake.guest.rflags |= RFLAGS_TF;
    poke(NEW_TSS + 100, 1, 1);
    switch_by(X86_SWITCH_CALL, 0);
    assert_int_equal(fake.debug_causes, 0xc000);
}
