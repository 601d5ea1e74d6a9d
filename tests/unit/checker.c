/* Each of the checker's rules, kept and broken. */
#include "tests/unit/analysis_events.h"

static const enum defence flushes[] = {DEFENCE_BHB_SHORT, DEFENCE_BHB_LONG, DEFENCE_IBPB};

static void run_guest(void)
{
    enter(MODE_GUEST_KERNEL);
    enter(MODE_HOST_KERNEL);
}

static void run_vmm(void)
{
    enter(MODE_HOST_USER);
    enter(MODE_HOST_KERNEL);
}

static void begin_after_guest(enum defence defence)
{
    begin_trace(ALL_PROFILES);
    begin_scenario(defence);
    run_guest();
}

static const struct check *assert_outcome(enum check_outcome outcome)
{
    const struct check *check = &last_scenario()->check;
    assert_int_equal(check_outcome(check), outcome);
    return check;
}

static void assert_vmm_is_exposed(const char *cause)
{
    run_vmm();
    const struct check *check = assert_outcome(CHECK_VIOLATED);
    assert_int_equal(check->violations, 1);
    assert_contains(check->first_violation, cause);
}

TEST(one_flush_covers_any_number_of_exits)
{
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        begin_after_guest(flushes[i]);
        enter(MODE_GUEST_KERNEL);
        enter(MODE_GUEST_USER);
        enter(MODE_HOST_KERNEL);
        flush(flushes[i]);
        run_vmm();
        run_vmm();

        const struct check *check = assert_outcome(CHECK_PASSED);
        assert_int_equal(check->guest_instructions, 3);
        assert_int_equal(check->vm_exits, 2);
        assert_int_equal(check->ring3_entries, 2);
        assert_int_equal(check->ring3_entries_after_guest, 1);
        assert_int_equal(check->flushes, 1);
        assert_int_equal(check->spare_clears + check->spare_ibpbs, 0);
        assert_string_equal(check->first_violation, "");
    }
}

TEST(a_missing_flush_is_caught_and_the_first_is_described)
{
    begin_after_guest(DEFENCE_BHB_LONG);
    assert_vmm_is_exposed("ring 3 followed guest code on CPU 0: the BHB sequence did not run");
    run_guest();
    flush(DEFENCE_BHB_SHORT);
    run_vmm();
    const struct check *check = assert_outcome(CHECK_VIOLATED);
    assert_int_equal(check->violations, 2);
    assert_int_equal(check->flushes, 0);
    assert_contains(check->first_violation, "did not run");

    begin_after_guest(DEFENCE_IBPB);
    enter(MODE_GUEST_USER);
    assert_vmm_is_exposed("no IBPB was issued");
}

TEST(only_the_selected_flush_counts)
{
    begin_after_guest(DEFENCE_IBPB);
    flush(DEFENCE_BHB_LONG);
    assert_vmm_is_exposed("no IBPB");

    begin_after_guest(DEFENCE_BHB_LONG);
    ibpb();
    assert_vmm_is_exposed("did not run");

    begin_after_guest(DEFENCE_BHB_LONG);
    flush(DEFENCE_BHB_SHORT);
    assert_vmm_is_exposed("the BHB sequence took 62 branches, bhb-long needs 194");
}

TEST(a_clear_one_short_of_any_count_fails)
{
    static const struct {
        enum defence defence;
        unsigned branches, calls, returns;
        const char *cause;
    } cases[] = {
        {DEFENCE_BHB_SHORT, 61, 6, 6, "took 61 branches, bhb-short needs 62"},
        {DEFENCE_BHB_SHORT, 62, 5, 6, "5 calls and 6 returns, bhb-short needs 6 of each"},
        {DEFENCE_BHB_SHORT, 62, 6, 5, "6 calls and 5 returns"},
        {DEFENCE_BHB_LONG, 193, 13, 13, "took 193 branches"},
        {DEFENCE_BHB_LONG, 194, 12, 13, "12 calls and 13 returns, bhb-long needs 13 of each"},
        {DEFENCE_BHB_LONG, 194, 13, 12, "13 calls and 12 returns"},
        {DEFENCE_BHB_LONG, 500, 0, 0, "0 calls and 0 returns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin_after_guest(cases[i].defence);
        clear(cases[i].branches, cases[i].calls, cases[i].returns);
        assert_vmm_is_exposed(cases[i].cause);
    }
}

TEST(the_calls_of_a_clear_must_nest_and_all_return)
{
    for (unsigned depth = 1; depth < 6; depth++) {
        begin_after_guest(DEFENCE_BHB_SHORT);
        enter_clear();
        for (unsigned i = 0; i < 6; i++)
            inside_clear(20, depth, depth);
        leave_clear();
        assert_vmm_is_exposed("deep, bhb-short needs 6");
    }
    begin_after_guest(DEFENCE_BHB_SHORT);
    enter_clear();
    inside_clear(6, 0, 6);
    inside_clear(56, 6, 0);
    leave_clear();
    assert_vmm_is_exposed("did not finish");
}

TEST(a_clear_must_be_one_whole_run_in_ring_0)
{
    begin_after_guest(DEFENCE_BHB_SHORT);
    enter_clear();
    inside_clear(62, 6, 6);
    assert_vmm_is_exposed("did not finish");

    begin_after_guest(DEFENCE_BHB_SHORT);
    enter_clear();
    run_guest();
    inside_clear(62, 6, 6);
    leave_clear();
    assert_vmm_is_exposed("did not run");

    begin_after_guest(DEFENCE_BHB_SHORT);
    clear(31, 6, 6);
    clear(31, 6, 6);
    assert_vmm_is_exposed("took 31 branches");

    begin_after_guest(DEFENCE_BHB_SHORT);
    enter(MODE_GUEST_KERNEL);
    flush(DEFENCE_BHB_SHORT);
    enter(MODE_HOST_KERNEL);
    assert_vmm_is_exposed("did not run");

    begin_after_guest(DEFENCE_BHB_SHORT);
    enter_clear();
    inside_clear(61, 6, 6);
    take(BRANCH_JUMP, CLEAR_START, CLEAR_END);
    assert_vmm_is_exposed("took 61 branches");
}

TEST(the_branches_of_each_clear_are_counted)
{
    begin_after_guest(DEFENCE_BHB_SHORT);
    flush(DEFENCE_BHB_LONG);
    run_vmm();
    run_guest();
    flush(DEFENCE_BHB_SHORT);
    run_vmm();
    const struct check *check = assert_outcome(CHECK_PASSED);
    assert_int_equal(check->flushes, 2);
    assert_int_equal(check->clear_branches.min, 62);
    assert_int_equal(check->clear_branches.max, 194);
}

TEST(an_ibpb_is_a_ring_0_write_of_bit_0_or_7)
{
    begin_after_guest(DEFENCE_IBPB);
    write_msr(0x49, 0x80);
    run_vmm();
    assert_outcome(CHECK_PASSED);

    enter(MODE_GUEST_KERNEL);
    ibpb();
    enter(MODE_HOST_KERNEL);
    write_msr(0x49, 0);
    write_msr(0x48, 1);
    assert_vmm_is_exposed("no IBPB");
}

TEST(guest_code_undoes_a_flush)
{
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        begin_after_guest(flushes[i]);
        flush(flushes[i]);
        run_guest();
        assert_vmm_is_exposed("CPU 0");
    }
}

TEST(spare_clears_are_waste_but_spare_ibpbs_are_not)
{
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        begin_after_guest(flushes[i]);
        flush(flushes[i]); /* spare: guest code follows */
        run_guest();
        flush(flushes[i]);
        flush(flushes[i]); /* spare: already paid */
        run_vmm();
        flush(flushes[i]); /* spare: no guest has run */
        run_vmm();

        bool is_ibpb = flushes[i] == DEFENCE_IBPB;
        const struct check *check = assert_outcome(is_ibpb ? CHECK_PASSED : CHECK_WASTEFUL);
        assert_int_equal(check->flushes, 1);
        assert_int_equal(check->spare_ibpbs, is_ibpb ? 3 : 0);
        assert_int_equal(check->spare_clears, is_ibpb ? 0 : 3);
    }
}

TEST(with_no_defence_nothing_is_owed)
{
    begin_after_guest(DEFENCE_NONE);
    run_vmm();
    const struct check *check = assert_outcome(CHECK_NOTHING_SELECTED);
    assert_null(check_objection(check));
    assert_int_equal(check->ring3_entries_after_guest, 1);
    assert_int_equal(check->flushes, 0);

    run_guest();
    flush(DEFENCE_BHB_SHORT);
    run_vmm();
    assert_outcome(CHECK_WASTEFUL);
}

TEST(each_cpu_pays_its_own_debt)
{
    begin_trace(ALL_PROFILES);
    begin_scenario(DEFENCE_IBPB);
    current_cpu = TRACE_MAX_CPUS - 1;
    run_guest();
    current_cpu = 0;
    run_vmm();
    assert_outcome(CHECK_NEVER_DUE);
    ibpb();
    current_cpu = TRACE_MAX_CPUS - 1;
    assert_vmm_is_exposed("CPU 63");
}

TEST(a_guest_that_the_vmm_never_follows_proves_nothing)
{
    for (enum defence defence = DEFENCE_NONE; defence <= DEFENCE_IBPB; defence++) {
        begin_trace(ALL_PROFILES);
        begin_scenario(defence);
        run_vmm();
        run_guest();
        flush(defence);
        assert_string_equal(check_outcome_name(assert_outcome(CHECK_NEVER_DUE)),
                            "nothing-to-check");
        assert_non_null(check_objection(&last_scenario()->check));
    }
}

TEST(a_scenario_without_guest_code_proves_nothing)
{
    begin_trace(ALL_PROFILES);
    begin_scenario(DEFENCE_IBPB);
    run_vmm();
    assert_outcome(CHECK_NO_GUEST);
}
