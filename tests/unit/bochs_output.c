/* Reading what Bochs prints, in which the trace, register dumps and the log are mixed. */
#include "lab/engine/bochs_output.h"
#include "tests/unit/decode_events.h"

#include <stdio.h>

#define SCENARIO  "@scenario defence=ibpb profile=zen4 clear=10-20 ram=200000-400000"
#define HOST_NOP  "(0).[9] [0x000000100002] 0008:ffffffff80000002 (unk. ctxt): nop    ; 90"
#define HOST_RET  "(0).[8] [0x000000100040] 0008:ffffffff80000040 (unk. ctxt): ret    ; c3"
#define HOST_MSR  "(0).[8] [0x000000100000] 0008:ffffffff80000000 (unk. ctxt): wrmsr  ; 0f30"
#define LINE_SIZE 128

static const struct engine engine = {.name = "bochs"};
static const struct job job = {.scenario_count = 1, .traced = true};
static struct session session;
static struct bochs_output output;

static void reset(void)
{
    memset(&session, 0, sizeof(session));
    memset(&output, 0, sizeof(output));
    session.engine = &engine;
    session.job = &job;
    session.interactive = true;
    session.decoder = collecting_decoder();
}

static void feed(const char *line)
{
    bochs_output_line(&session, &output, line);
}

/* Under a trace, each byte of the log is printed just before the line of some instruction. */
static void feed_log_byte(char byte)
{
    char line[LINE_SIZE];

    snprintf(line, sizeof(line), "%c" HOST_NOP, byte);
    feed(line);
}

static enum mode mode_at(uint64_t physical, unsigned selector)
{
    char line[LINE_SIZE];

    reset();
    feed(SCENARIO);
    snprintf(line, sizeof(line), "(0).[1] [0x%012lx] %04x:00001000 (unk. ctxt): nop ; 90", physical,
             selector);
    feed(line);
    return latest(2, EVENT_MODE)->mode;
}

TEST(trace_lines_give_addresses_and_bytes)
{
    reset();
    feed(
        "(3).[1] [0x000000100040] 0008:ffffffff80000040 (unk. ctxt): call .-67 (0x2) ; e8bdffffff");
    feed("(3).[2] [0x000000100002] 0008:ffffffff80000002 (unk. ctxt): nop ; 90");
    const struct event *event = latest(2, EVENT_BRANCH);
    assert_int_equal(event->cpu, 3);
    assert_int_equal(event->branch.kind, BRANCH_CALL);
    assert_int_equal(event->branch.length, 5);
    assert_int_equal(event->branch.from, 0xffffffff80000040);
    assert_int_equal(event->branch.to, 0xffffffff80000002);
}

TEST(guest_code_is_told_by_its_physical_address_and_the_ring_by_cs)
{
    assert_int_equal(mode_at(0x1fffff, 0x08), MODE_HOST_KERNEL);
    assert_int_equal(mode_at(0x200000, 0x08), MODE_GUEST_KERNEL);
    assert_int_equal(mode_at(0x3fffff, 0x1b), MODE_GUEST_USER);
    assert_int_equal(mode_at(0x400000, 0x1b), MODE_HOST_USER);
}

TEST(a_register_dump_serves_the_next_instruction_only)
{
    reset();
    feed("rax: 00000000_00000001");
    feed("rbx: 00000000_00000007");
    feed("rcx: ffffffff_00000049");
    feed("rdx: 00000000_00000002");
    feed(HOST_MSR);
    feed(HOST_NOP);
    assert_int_equal(latest(2, EVENT_MSR_WRITE)->msr_write.index, 0x49);
    assert_int_equal(events[1].msr_write.value, 0x200000001);
    feed(HOST_MSR);
    feed(HOST_NOP);
    assert_int_equal(event_count, 2);
}

TEST(an_exception_is_not_taken_for_a_branch)
{
    reset();
    feed(HOST_RET);
    feed("CPU 0: Exception 0x0e - (#PF) page fault occurred (error_code=0x0000)");
    feed(HOST_NOP);
    assert_int_equal(event_count, 1);
}

TEST(a_log_line_is_put_together_from_between_trace_lines)
{
    reset();
    for (const char *byte = SCENARIO; *byte != '\0'; byte++)
        feed_log_byte(*byte);
    assert_int_equal(session.decoder.cpus[0].instructions, strlen(SCENARIO));
    feed("");
    assert_int_equal(latest(2, EVENT_SCENARIO)->scenario.defence, DEFENCE_IBPB);
    assert_int_equal(session.ram_end, 0x400000);
    feed("");
    assert_int_equal(session.state, SESSION_RUNNING);
}

TEST(a_log_line_that_is_too_long_is_cut)
{
    reset();
    for (const char *byte = "@fatal "; *byte != '\0'; byte++)
        feed_log_byte(*byte);
    for (size_t i = 0; i < SESSION_TEXT_SIZE; i++)
        feed_log_byte('(');
    feed("");
    assert_int_equal(strspn(session.error, "("), SESSION_TEXT_SIZE - sizeof("@fatal "));
}

TEST(a_trace_line_that_cannot_be_read_fails_the_run)
{
    static const char *const bad[] = {
        "(0).[1]",
        "(0).[1] [0x1000] 0008:1000 (unk. ctxt): nop",
        "(0).[1] [0x1000] 0008:1000 (unk. ctxt): nop ;",
        "(0).[1] [0x1000] 0008:1000 (unk. ctxt): nop ; zz",
        "(0).[1] [0x1000 0008:1000 (unk. ctxt): nop ; 90",
        "(0).[1] [0x1000] 1000 (unk. ctxt): nop ; 90",
        "(64).[1] [0x1000] 0008:1000 (unk. ctxt): nop ; 90",
        "(0).[1] [0x1000] 0008:1000 (unk. ctxt): nop ; 66666666666666666666666666666690",
    };

    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        reset();
        feed(bad[i]);
        assert_int_equal(session.state, SESSION_FAILED);
        assert_contains(session.error, bad[i]);
        assert_int_equal(event_count, 0);
    }
}

TEST(the_debuggers_chatter_is_passed_over_and_a_panic_is_kept)
{
    reset();
    feed("00000000000p[MEM0  ] >>PANIC<< ROM: couldn't open ROM image file");
    feed("(0) [0x000000100000] 0008:ffffffff80000000 (unk. ctxt): wrmsr ; 0f30");
    feed("(0) Breakpoint 1, 0xffffffff80000000 in ?? ()");
    feed("(");
    feed("");
    assert_int_equal(event_count, 0);
    assert_int_equal(session.state, SESSION_RUNNING);
    assert_contains(session.last_words, "couldn't open ROM");
}

TEST(a_triple_fault_on_another_cpu_neither_fails_the_run_nor_loses_a_log_line)
{
    static const struct job untraced = {.scenario_count = 1};

    reset();
    session.job = &untraced;
    feed("(1).[7] ??? (physical address not available)");
    feed("@scenario defence=ibpb(1).[8] ??? (physical address not available)");
    feed(" profile=zen4 clear=10-20 ram=2" HOST_NOP);
    feed("00000-400000");
    assert_int_equal(session.state, SESSION_RUNNING);
    assert_int_equal(session.ram_start, 0x200000);
}

static enum mode mode_under_linux(const char *line)
{
    bochs_linux_line(&session, &output, line);
    return session.decoder.cpus[0].last.mode;
}

TEST(under_linux_low_addresses_are_the_guests_only_after_a_vm_entry)
{
    static const char resume[] =
        "(0).[8] [0x0000001] 0010:ffffffff80000000 (unk. ctxt): vm ; 0f01c3";
    static const char ring0[] = "(0).[9] [0x0000002] 0008:0000000000401000 (unk. ctxt): nop ; 90";
    static const char ring3[] = "(0).[9] [0x0000002] 0033:0000000000401000 (unk. ctxt): nop ; 90";

    reset();
    assert_int_equal(mode_under_linux(ring3), MODE_HOST_USER);
    assert_int_equal(mode_under_linux(resume), MODE_HOST_KERNEL);
    assert_int_equal(mode_under_linux(ring0), MODE_GUEST_KERNEL);
    assert_int_equal(mode_under_linux(ring3), MODE_GUEST_USER);
    assert_int_equal(mode_under_linux(HOST_NOP), MODE_HOST_KERNEL);
    assert_int_equal(mode_under_linux(ring3), MODE_HOST_USER);
}
