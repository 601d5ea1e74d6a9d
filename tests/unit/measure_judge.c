/* The rules for a measured verdict, and the table that shows them, on made-up runs. */
#include "lib/measure/table.h"
#include "lib/policy/policy.h"
#include "tests/unit/unit.h"

#define PER_BIT UINT64_C(500)

static struct runs runs;
static struct findings findings;
static char table[TABLE_SIZE];

static struct run *const undefended = &runs.trained[LAB_TRAINING_TARGET][DEFENCE_NONE];
static struct run *const defended = &runs.trained[LAB_TRAINING_TARGET][DEFENCE_IBPB];

static struct run t1_reached(uint64_t with_bit_0, uint64_t with_bit_1)
{
    return (struct run){.present = true,
                        .calibrated = true,
                        .rounds = {PER_BIT, PER_BIT},
                        .reached = {{0, 0}, {with_bit_0, with_bit_1}},
                        .round_trip = 1000};
}

/* Each test spoils one thing in a boot that shows IBPB to work. */
static void good_boot(void)
{
    runs = (struct runs){.control = t1_reached(0, 0)};
    *undefended = t1_reached(0, 450);
    *defended = t1_reached(0, 0);
    defended->round_trip = 1800;
}

static void judge_on(bool real_cpu)
{
    judge(&findings, &runs, real_cpu);
    table_format(table, &findings, "kvm");
    for (const char *line = table; *line != '\0'; line = strchr(line, '\n') + 1) {
        assert_non_null(strchr(line, '\n'));
        assert_true(strcspn(line, "\n") <= TABLE_COLUMNS);
    }
}

static void expect(enum defence defence, enum verdict verdict, enum cause cause)
{
    judge_on(true);
    assert_int_equal(findings.cells[LAB_TRAINING_TARGET][defence].verdict, verdict);
    assert_int_equal(findings.cells[LAB_TRAINING_TARGET][defence].cause, cause);
}

static void expect_row_inconclusive(enum cause cause)
{
    expect(DEFENCE_NONE, VERDICT_INCONCLUSIVE, cause);
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, cause);
}

TEST(the_table_repeats_what_the_log_says_of_the_hypervisor_underneath)
{
    static const char log[] = LAB_LOG_TEXT NESTED_ON_INTEL "\n";

    good_boot();
    judge_on(true);
    assert_null(strstr(table, "outer kernel"));
    runs_parse(&runs, log, strlen(log));
    runs.control = t1_reached(0, 0);
    judge_on(true);
    assert_contains(table, "\n(!) Under nested KVM on Intel, the outer kernel issues its own IBPB");
}

TEST(a_defence_that_ends_a_working_attack_is_blocked)
{
    good_boot();
    expect(DEFENCE_NONE, VERDICT_STEERED, CAUSE_NONE);
    expect(DEFENCE_IBPB, VERDICT_BLOCKED, CAUSE_NONE);
    expect(DEFENCE_BHB_LONG, VERDICT_INCONCLUSIVE, CAUSE_NOT_RUN);
    assert_string_equal(
        table, "Measured on this CPU (kvm); advantage with its 99% interval:\n"
               "training   none             bhb-short        bhb-long         ibpb\n"
               "target     STEERED          not run          not run          blocked\n"
               "           0.900 +-0.043                                      0.000 +-0.014\n"
               "history    not run          not run          not run          not run\n"
               "TSC ticks  1000 a trip                                        800 more\n"
               "Untrained control: 0.000 +-0.014 in 1000 rounds. Hit 0 ticks, miss 0.\n");
}

TEST(a_marker_that_ignores_the_bit_is_not_steered)
{
    good_boot();
    *defended = t1_reached(PER_BIT, PER_BIT - 1);
    expect(DEFENCE_IBPB, VERDICT_BLOCKED, CAUSE_NONE);
    assert_contains(table, "-0.002 +-");
}

TEST(a_weakened_attack_is_still_steered)
{
    good_boot();
    *defended = t1_reached(0, 20);
    expect(DEFENCE_IBPB, VERDICT_STEERED, CAUSE_NONE);
}

TEST(control_over_t0_alone_is_not_blocked)
{
    good_boot();
    defended->reached[0][0] = 400;
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_ONLY_T0);
}

TEST(a_probe_that_finds_both_lines_cached_is_blind)
{
    good_boot();
    *defended = t1_reached(PER_BIT, PER_BIT);
    defended->reached[0][0] = defended->reached[0][1] = 50;
    expect(DEFENCE_IBPB, VERDICT_BLOCKED, CAUSE_NONE);
    defended->reached[0][1]++;
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_BOTH_MARKERS);
}

TEST(blocked_needs_a_clearly_stronger_undefended_run)
{
    good_boot();
    *undefended = t1_reached(0, 20);
    expect(DEFENCE_NONE, VERDICT_STEERED, CAUSE_NONE);
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_TOO_CLOSE);
}

TEST(blocked_needs_enough_rounds)
{
    for (uint64_t rounds = 0; rounds <= 16; rounds += 16) {
        good_boot();
        defended->rounds[0] = defended->rounds[1] = rounds;
        expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_TOO_CLOSE);
    }
}

TEST(nothing_is_blocked_where_nothing_speculates)
{
    good_boot();
    *undefended = t1_reached(0, 0);
    expect_row_inconclusive(CAUSE_NO_SPECULATION);
    assert_contains(table, "inconclusive (1)");
    assert_contains(table, "(1) No marker ran");
}

TEST(nothing_is_blocked_unless_the_undefended_run_is_steered)
{
    good_boot();
    *undefended = t1_reached(200, 200);
    expect_row_inconclusive(CAUSE_NOT_STEERED);
    *undefended = (struct run){.present = false};
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_NO_UNDEFENDED);
    assert_false(findings.cells[LAB_TRAINING_TARGET][DEFENCE_IBPB].has_cost);
}

TEST(one_training_does_not_vouch_for_the_other)
{
    good_boot();
    runs.trained[LAB_TRAINING_HISTORY][DEFENCE_NONE] = t1_reached(0, 0);
    runs.trained[LAB_TRAINING_HISTORY][DEFENCE_IBPB] = t1_reached(0, 0);
    expect(DEFENCE_IBPB, VERDICT_BLOCKED, CAUSE_NONE);
    assert_int_equal(findings.cells[LAB_TRAINING_HISTORY][DEFENCE_IBPB].verdict,
                     VERDICT_INCONCLUSIVE);
}

TEST(a_signal_in_the_control_spoils_every_cell)
{
    static const uint64_t reached[][2] = {{0, 30}, {30, 0}, {51, 50}};

    for (size_t i = 0; i < COUNT_OF(reached); i++) {
        good_boot();
        runs.control = t1_reached(reached[i][0], reached[i][1]);
        expect_row_inconclusive(CAUSE_CONTROL_SIGNAL);
    }
    runs.control = t1_reached(50, 50);
    expect(DEFENCE_IBPB, VERDICT_BLOCKED, CAUSE_NONE);
}

TEST(the_control_must_have_run_and_calibrated)
{
    good_boot();
    runs.control.calibrated = false;
    expect_row_inconclusive(CAUSE_NO_CONTROL);
    good_boot();
    runs.control.present = false;
    expect_row_inconclusive(CAUSE_NO_CONTROL);
}

TEST(an_uncalibrated_run_proves_nothing)
{
    good_boot();
    defended->calibrated = false;
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_CALIBRATION);
    good_boot();
    undefended->calibrated = false;
    expect(DEFENCE_IBPB, VERDICT_INCONCLUSIVE, CAUSE_NO_UNDEFENDED);
}

static void expect_no_figures(void)
{
    assert_false(findings.measured);
    assert_false(findings.cells[LAB_TRAINING_TARGET][DEFENCE_IBPB].has_cost);
    assert_contains(table, "emulated");
    assert_null(strstr(table, "Measured"));
    assert_null(strstr(table, "ticks"));
    assert_null(strstr(table, "+-"));
    assert_null(strstr(table, "STEERED"));
    assert_null(strstr(table, "blocked"));
}

TEST(an_emulated_cpu_gives_no_figures_however_good_they_look)
{
    good_boot();
    judge_on(false);
    expect_no_figures();
}

TEST(a_cpu_that_never_calibrates_is_taken_for_an_emulator)
{
    good_boot();
    runs.control.calibrated = undefended->calibrated = defended->calibrated = false;
    judge_on(true);
    expect_no_figures();
}

TEST(a_negative_cost_is_shown_as_it_is)
{
    good_boot();
    defended->round_trip = 990;
    judge_on(true);
    assert_contains(table, "10 fewer");
}

TEST(an_empty_log_gives_no_table)
{
    runs = (struct runs){.control.present = false};
    judge_on(true);
    assert_string_equal(table, "No measurement: the log holds no run of the victim's.\n");
}
