/* From instructions to events. The encodings are those of the Intel SDM, volume 2. */
#include "tests/unit/decode_events.h"

#define HERE       0x1000
#define THERE      0x2000
#define CODE(text) ((struct code){text, sizeof(text) - 1})
#define NOP        CODE("\x90")
#define WRMSR      CODE("\x0f\x30")

struct code {
    const char *bytes;
    uint8_t length;
};

static struct decoder decoder;
static struct instruction next; /* all but its address and bytes */

static void reset(void)
{
    decoder = collecting_decoder();
    next = (struct instruction){.mode = MODE_HOST_KERNEL};
}

static void execute(uint64_t address, struct code code)
{
    next.address = address;
    next.length = code.length;
    memcpy(next.bytes, code.bytes, code.length);
    decoder_add(&decoder, &next);
}

static void assert_branch(struct code code, enum branch_kind kind, uint64_t to)
{
    reset();
    execute(HERE, code);
    execute(to, NOP);
    const struct branch *branch = &latest(2, EVENT_BRANCH)->branch;
    assert_int_equal(branch->kind, kind);
    assert_int_equal(branch->from, HERE);
    assert_int_equal(branch->length, code.length);
    assert_int_equal(branch->to, to);
}

static void assert_no_event(struct code code, uint64_t to)
{
    reset();
    execute(HERE, code);
    execute(to, NOP);
    assert_int_equal(event_count, 1);
}

TEST(direct_branches_and_returns)
{
    assert_branch(CODE("\xeb\x10"), BRANCH_JUMP, THERE);
    assert_branch(CODE("\xe9\0\0\0\0"), BRANCH_JUMP, THERE);
    assert_branch(CODE("\xe8\0\0\0\0"), BRANCH_CALL, THERE);
    assert_branch(CODE("\xc3"), BRANCH_RETURN, THERE);
    assert_branch(CODE("\xc2\x08\0"), BRANCH_RETURN, THERE);
}

TEST(indirect_branches_through_registers_and_memory)
{
    assert_branch(CODE("\xff\xe0"), BRANCH_INDIRECT_JUMP, THERE);
    assert_branch(CODE("\xff\x27"), BRANCH_INDIRECT_JUMP, THERE);
    assert_branch(CODE("\xff\xd0"), BRANCH_INDIRECT_CALL, THERE);
    assert_branch(CODE("\xff\x50\x08"), BRANCH_INDIRECT_CALL, THERE);
}

TEST(a_conditional_branch_counts_only_when_taken)
{
    const struct code forms[] = {CODE("\x70\x10"), CODE("\x7f\x10"),         CODE("\xe0\x10"),
                                 CODE("\xe3\x10"), CODE("\x0f\x80\0\1\0\0"), CODE("\x0f\x8f\0\1")};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_branch(forms[i], BRANCH_CONDITIONAL, THERE);
        assert_no_event(forms[i], HERE + forms[i].length);
    }
}

TEST(a_jump_or_call_to_the_next_instruction_is_taken)
{
    assert_branch(CODE("\xeb\0"), BRANCH_JUMP, HERE + 2);
    assert_branch(CODE("\xe8\0\0\0\0"), BRANCH_CALL, HERE + 5);
}

TEST(prefixes_hide_no_branch)
{
    assert_branch(CODE("\xf3\xc3"), BRANCH_RETURN, THERE);
    assert_branch(CODE("\x3e\x41\xff\xe3"), BRANCH_INDIRECT_JUMP, THERE);
    assert_branch(CODE("\x2e\x66\x67\x74\x10"), BRANCH_CONDITIONAL, THERE);
}

TEST(far_transfers_and_neighbouring_opcodes_are_no_branches)
{
    assert_no_event(CODE("\xff\x18"), THERE); /* far call */
    assert_no_event(CODE("\xff\x28"), THERE); /* far jump */
    assert_no_event(CODE("\xcb"), THERE);
    assert_no_event(CODE("\xff\x30"), THERE); /* push */
    assert_no_event(CODE("\xe4\x80"), THERE);
    assert_no_event(CODE("\x0f\x90\xc0"), THERE);
    assert_no_event(CODE("\xf3\xa4"), HERE);
}

TEST(a_lone_rex_byte_does_not_borrow_what_lies_after_it)
{
    reset();
    next.bytes[1] = 0xc3;
    execute(HERE, CODE("\x40"));
    execute(THERE, NOP);
    assert_int_equal(event_count, 1);
}

TEST(a_change_of_mode_is_no_branch_and_counts_the_old_mode)
{
    reset();
    execute(HERE, NOP);
    assert_int_equal(latest(1, EVENT_MODE)->mode, MODE_HOST_KERNEL);
    execute(HERE + 1, CODE("\xc3"));
    next.mode = MODE_GUEST_USER;
    execute(THERE, NOP);
    assert_int_equal(latest(2, EVENT_MODE)->mode, MODE_GUEST_USER);
    assert_int_equal(events[0].instructions, 0);
    assert_int_equal(events[1].instructions, 2);
}

TEST(an_interrupt_handler_is_no_branch_target)
{
    reset();
    execute(HERE, CODE("\x74\x10"));
    decoder_interrupt(&decoder, 0);
    execute(THERE, CODE("\xc3"));
    assert_int_equal(event_count, 1);
    execute(HERE, NOP);
    assert_int_equal(latest(2, EVENT_BRANCH)->branch.from, THERE);
}

TEST(a_branch_before_an_nmi_in_ring_0_counts_when_the_handler_ends)
{
    reset();
    execute(HERE, CODE("\x74\x10"));
    decoder_interrupt(&decoder, 0);
    execute(THERE, CODE("\x48\xcf"));
    execute(HERE + 0x12, NOP);
    assert_int_equal(latest(3, EVENT_BRANCH)->branch.to, HERE + 0x12);
}

TEST(a_return_to_ring_3_shows_even_if_a_handler_starts_at_once)
{
    reset();
    decoder.traps_start = THERE;
    decoder.traps_end = THERE + 1;
    execute(HERE, NOP);
    for (size_t i = 0; i < 2; i++) { /* ring 0 is interrupted twice in a row */
        execute(THERE, NOP);
        execute(THERE + 1, CODE("\x48\xcf"));
    }
    execute(HERE + 1, CODE("\x48\xcf"));
    latest(4, EVENT_OPERATION);
    execute(THERE, NOP);
    assert_int_equal(latest(6, EVENT_MODE)[-1].mode, MODE_HOST_USER);
}

TEST(an_entry_that_ran_no_guest_instruction_still_shows)
{
    reset();
    execute(HERE, CODE("\x0f\x01\xc3"));
    execute(HERE + 3, CODE("\x0f\x01\xc2"));
    assert_int_equal(event_count, 1);
    execute(THERE, CODE("\x0f\x01\xd8"));
    assert_int_equal(latest(3, EVENT_MODE)->mode, MODE_HOST_KERNEL);
    execute(THERE + 3, NOP);
    assert_int_equal(latest(5, EVENT_MODE)[-1].mode, MODE_GUEST_KERNEL);
}

TEST(an_msr_write_takes_the_low_half_of_each_register)
{
    reset();
    next = (struct instruction){
        .has_registers = true, .rax = 0xa00000001, .rcx = 0xc00000049, .rdx = 0xd00000002};
    execute(HERE, WRMSR);
    execute(HERE + 2, NOP);
    assert_int_equal(latest(2, EVENT_MSR_WRITE)->msr_write.index, 0x49);
    assert_int_equal(events[1].msr_write.value, 0x200000001);
}

TEST(an_msr_write_that_faulted_or_is_the_guests_or_unknown_does_not_count)
{
    assert_no_event(WRMSR, HERE + 2);

    reset();
    next.has_registers = true;
    execute(HERE, WRMSR);
    execute(THERE, NOP);
    assert_int_equal(event_count, 1);

    next.mode = MODE_GUEST_KERNEL;
    execute(HERE, WRMSR);
    execute(HERE + 2, NOP);
    assert_int_equal(latest(2, EVENT_MODE)->mode, MODE_GUEST_KERNEL);
}

TEST(a_mark_ends_a_round_and_another_nop_does_not)
{
    reset();
    execute(HERE, CODE("\x0f\x1f\x80\0\0LA"));
    assert_false(latest(2, EVENT_ROUND)->bit);
    execute(HERE + 7, CODE("\x0f\x1f\x80\1\0LA"));
    assert_true(latest(3, EVENT_ROUND)->bit);
    assert_no_event(CODE("\x0f\x1f\x80\0\0\0\0"), HERE + 7);
    assert_no_event(CODE("\x0f\x1f\x81\0\0LA"), HERE + 7);
}

TEST(cpus_are_followed_apart)
{
    reset();
    execute(HERE, CODE("\xc3"));
    next.cpu = TRACE_MAX_CPUS - 1;
    execute(0, NOP);
    assert_int_equal(latest(2, EVENT_MODE)->cpu, TRACE_MAX_CPUS - 1);
    next.cpu = 0;
    execute(THERE, NOP);
    assert_int_equal(latest(3, EVENT_BRANCH)->branch.to, THERE);
    assert_int_equal(events[2].cpu, 0);
    assert_int_equal(events[2].instructions, 1);
}

TEST(a_scenario_starts_afresh_and_an_experiment_does_not)
{
    reset();
    execute(HERE, CODE("\xc3"));
    decoder_note(&decoder, (struct event){.kind = EVENT_EXPERIMENT});
    execute(THERE, CODE("\xc3"));
    assert_int_equal(latest(3, EVENT_BRANCH)->branch.to, THERE);
    decoder_note(&decoder, (struct event){.kind = EVENT_SCENARIO});
    execute(HERE, NOP);
    assert_int_equal(latest(5, EVENT_MODE)->instructions, 0);
}

static void assert_operation(struct code code, enum operation operation)
{
    reset();
    execute(HERE, code);
    assert_int_equal(latest(2, EVENT_OPERATION)->operation, operation);
    assert_int_equal(events[1].instructions, 1);
}

TEST(expensive_instructions_are_operations)
{
    assert_operation(CODE("\x0f\x22\xd8"), OPERATION_CR3_WRITE);
    assert_operation(CODE("\x41\x0f\x22\xdf"), OPERATION_CR3_WRITE);
    assert_operation(CODE("\x0f\x32"), OPERATION_RDMSR);
    assert_operation(CODE("\x0f\x78\xd0"), OPERATION_VMREAD);
    assert_operation(CODE("\x44\x0f\x79\x03"), OPERATION_VMWRITE);
    assert_operation(CODE("\x0f\x01\xda"), OPERATION_VMLOAD);
    assert_operation(CODE("\x0f\x01\xdb"), OPERATION_VMSAVE);
}

TEST(every_way_to_save_or_load_the_fpu_is_one)
{
    assert_operation(CODE("\x0f\xae\x07"), OPERATION_FPU_SWITCH);     /* FXSAVE */
    assert_operation(CODE("\x48\x0f\xae\x0f"), OPERATION_FPU_SWITCH); /* FXRSTOR64 */
    assert_operation(CODE("\x0f\xae\x27"), OPERATION_FPU_SWITCH);     /* XSAVE */
    assert_operation(CODE("\x0f\xae\x6f\x40"), OPERATION_FPU_SWITCH); /* XRSTOR */
    assert_operation(CODE("\x0f\xae\x37"), OPERATION_FPU_SWITCH);     /* XSAVEOPT */
    assert_operation(CODE("\x0f\xc7\x1f"), OPERATION_FPU_SWITCH);     /* XRSTORS */
    assert_operation(CODE("\x0f\xc7\x27"), OPERATION_FPU_SWITCH);     /* XSAVEC */
    assert_operation(CODE("\x0f\xc7\x2f"), OPERATION_FPU_SWITCH);     /* XSAVES */
}

TEST(their_neighbours_are_none)
{
    assert_no_event(CODE("\x0f\x20\xd8"), THERE);     /* a read of CR3 */
    assert_no_event(CODE("\x0f\x22\xe0"), THERE);     /* a write to CR4 */
    assert_no_event(CODE("\x0f\x01\xc8"), THERE);     /* MONITOR */
    assert_no_event(CODE("\x0f\xae\xf8"), THERE);     /* SFENCE */
    assert_no_event(CODE("\xf3\x0f\xae\xe8"), THERE); /* INCSSP, a prefix away from LFENCE */
    assert_no_event(CODE("\x0f\xae\x3f"), THERE);     /* CLFLUSH */
    assert_no_event(CODE("\x0f\xae\x17"), THERE);     /* LDMXCSR */
    assert_no_event(CODE("\x0f\xc7\x37"), THERE);     /* VMPTRLD */
    assert_no_event(CODE("\xb0\x32"), THERE);         /* RDMSR's second byte, as an operand */
}

TEST(fences_are_recorded_in_ring_0_and_iret_is_no_branch)
{
    const struct {
        struct code code;
        enum operation operation;
    } fences[] = {{CODE("\x0f\xae\xe8"), OPERATION_LFENCE},
                  {CODE("\x0f\xa2"), OPERATION_SERIALISE},
                  {CODE("\x0f\x01\xe8"), OPERATION_SERIALISE},
                  {CODE("\x48\xcf"), OPERATION_IRET}};

    for (size_t i = 0; i < COUNT_OF(fences); i++) {
        reset();
        execute(HERE, fences[i].code);
        execute(THERE, NOP);
        assert_int_equal(latest(2, EVENT_OPERATION)->operation, fences[i].operation);
        next.mode = MODE_HOST_USER;
        execute(HERE, fences[i].code);
        latest(3, EVENT_MODE);
    }
}

TEST(a_guest_is_named_when_it_changes_and_an_empty_entry_names_none)
{
    reset();
    for (uint64_t i = 0; i < 3; i++) {
        next = (struct instruction){.mode = MODE_GUEST_USER, .guest = i < 2 ? 0xa : 0xb};
        execute(THERE, NOP);
        next.mode = MODE_HOST_KERNEL;
        execute(HERE, NOP);
    }
    assert_int_equal(events[0].guest, 0xa);
    assert_int_equal(latest(8, EVENT_MODE)[-2].guest, 0xb);
    execute(HERE, CODE("\x0f\x01\xd8"));
    execute(HERE + 3, NOP);
    assert_int_equal(latest(11, EVENT_MODE)[-2].kind, EVENT_GUEST);
    assert_int_equal(events[8].guest, 0);
}

TEST(operations_are_the_hosts_alone)
{
    for (enum mode mode = MODE_HOST_KERNEL; mode <= MODE_GUEST_USER; mode++) {
        reset();
        next.mode = mode;
        execute(HERE, CODE("\x0f\xae\x07"));
        assert_int_equal(event_count, mode == MODE_HOST_KERNEL || mode == MODE_HOST_USER ? 2 : 1);
    }
}

TEST(a_lap_mark_gives_its_number_and_counts_itself)
{
    reset();
    execute(HERE, NOP);
    execute(HERE + 1, CODE("\x0f\x1f\x80\x05\x01\x4c\x41"));
    assert_int_equal(latest(2, EVENT_LAP)->lap, 5);
    assert_int_equal(events[1].instructions, 2);
    execute(HERE + 8, CODE("\x0f\x1f\x80\x00\x01\x4c\x41"));
    assert_int_equal(latest(3, EVENT_LAP)->lap, 0);

    assert_no_event(CODE("\x0f\x1f\x80\xff\x00\x4c\x41"), THERE);
    assert_no_event(CODE("\x0f\x1f\x80\xff\x01\x4c\x41"), THERE);
}
