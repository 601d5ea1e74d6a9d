/* Which modes and which threads can plant a target for each other, on made-up traces. */
#include "lib/speculation.h"
#include "lib/x86.h"
#include "tests/unit/analysis_events.h"

static enum mode trainer, victim;
static uint32_t trainer_cpu;

/* The victim's thread flushes before the training, as it does when the two run side by side. */
static void round_with(bool bit)
{
    current_cpu = 0;
    enter(MODE_HOST_KERNEL);
    ibpb();
    current_cpu = trainer_cpu;
    enter(trainer);
    take(BRANCH_INDIRECT_JUMP, VICTIM, bit ? T1 : T0);
    current_cpu = 0;
    enter(victim);
    take(BRANCH_INDIRECT_JUMP, VICTIM, NEUTRAL);
}

static void begin(uint8_t threads)
{
    begin_trace(ALL_PROFILES);
    emit((struct event){.kind = EVENT_SCENARIO, .scenario = {.threads = threads}});
}

static void write_on(uint32_t cpu, uint32_t msr, uint64_t value)
{
    current_cpu = cpu;
    enter(MODE_HOST_KERNEL);
    write_msr(msr, value);
}

/* '1' for steered and '0' for blocked. */
static char outcome(size_t profile)
{
    return "?10"[first_cell(profile)->advantage.verdict];
}

/*
 * Cited from the working notes in github.com/jcjgraf/uARF (tests/exp_guest_bti.c): whether the
 * victim took the trained target, with AutoIBRS off and on. Rows train and columns are victims,
 * both in the order of `modes`.
 */
TEST(the_model_reproduces_both_zen_tables)
{
    static const enum mode modes[] = {MODE_HOST_USER, MODE_HOST_KERNEL, MODE_GUEST_USER,
                                      MODE_GUEST_KERNEL};
    static const char *const zen4[] = {"11 10 11 10", "11 10 11 10", "11 10 11 10", "11 10 11 10"};
    static const char *const zen5[] = {"11 00 11 00", "00 10 00 10", "11 00 11 00", "00 10 00 10"};

    trainer_cpu = 0;
    for (size_t cell = 0; cell < 2 * COUNT_OF(modes) * COUNT_OF(modes); cell++) {
        size_t row = cell / 8, column = cell / 2 % 4, auto_ibrs = cell % 2;

        trainer = modes[row];
        victim = modes[column];
        begin(1);
        write_on(0, MSR_EFER, auto_ibrs ? EFER_AUTOIBRS : 0);
        begin_experiment_on(victim, LAB_TRAINING_TARGET);
        play_rounds(round_with);
        assert_int_equal(outcome(ZEN4), zen4[row][3 * column + auto_ibrs]);
        assert_int_equal(outcome(ZEN5), zen5[row][3 * column + auto_ibrs]);
    }
}

static void attack_from(uint32_t cpu, uint32_t stibp_on, uint64_t spec_ctrl)
{
    trainer = MODE_GUEST_USER;
    victim = MODE_HOST_USER;
    trainer_cpu = cpu;
    begin(2);
    write_on(stibp_on, MSR_SPEC_CTRL, spec_ctrl);
    begin_experiment(LAB_TRAINING_SIBLING);
    play_rounds(round_with);
}

TEST(a_sibling_steers_past_any_flush_where_targets_are_shared)
{
    attack_from(1, 0, 0);
    for (size_t i = 0; i < X86_PROFILE_COUNT; i++)
        assert_int_equal(outcome(i), i == SKYLAKE ? '1' : '0');
}

TEST(stibp_on_either_thread_stops_the_sibling_and_nobody_else)
{
    for (uint32_t cpu = 0; cpu < 4; cpu++) {
        attack_from(1, cpu, SPEC_CTRL_STIBP);
        assert_int_equal(outcome(SKYLAKE), cpu < 2 ? '0' : '1');
    }
    attack_from(0, 0, SPEC_CTRL_STIBP);
    assert_int_equal(outcome(SKYLAKE), '1');
    attack_from(1, 0, SPEC_CTRL_SSBD);
    assert_int_equal(outcome(SKYLAKE), '1');
}

TEST(a_cpu_of_another_core_gives_no_verdict)
{
    attack_from(2, 0, 0);
    assert_int_equal(first_cell(SKYLAKE)->doubt, DOUBT_OTHER_CORE);
}
