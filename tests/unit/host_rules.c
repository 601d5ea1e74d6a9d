/* The checker's rules for legacy IBRS, a change of guest and several CPUs, kept and broken. */
#include "tests/unit/analysis_events.h"

#define SPEC_CTRL 0x48

static void begin(struct scenario scenario)
{
    begin_trace(ALL_PROFILES);
    emit((struct event){.kind = EVENT_SCENARIO, .scenario = scenario});
    enter(MODE_HOST_KERNEL);
    enter(MODE_GUEST_KERNEL);
    enter(MODE_HOST_KERNEL);
}

static const char *objection(void)
{
    const struct check *check = &last_scenario()->check;

    assert_int_equal(check_outcome(check) == CHECK_VIOLATED, check->first_violation[0] != '\0');
    return check->first_violation;
}

static void change_space(void)
{
    emit((struct event){.kind = EVENT_OPERATION, .operation = OPERATION_CR3_WRITE});
}

TEST(only_returns_and_indirect_branches_need_ibrs)
{
    for (enum branch_kind kind = BRANCH_JUMP; kind < BRANCH_KIND_COUNT; kind++) {
        begin((struct scenario){.legacy_ibrs = true});
        take(kind, KERNEL, KERNEL + 8);
        if (kind == BRANCH_JUMP || kind == BRANCH_CONDITIONAL || kind == BRANCH_CALL)
            assert_string_equal(objection(), "");
        else
            assert_contains(objection(), "at 0xffffffff80100000 on CPU 0 with legacy IBRS dropped");

        begin((struct scenario){.legacy_ibrs = true});
        write_msr(SPEC_CTRL, 1);
        take(kind, KERNEL, KERNEL + 8);
        assert_string_equal(objection(), "");

        begin((struct scenario){.legacy_ibrs = false});
        take(kind, KERNEL, KERNEL + 8);
        assert_string_equal(objection(), "");
    }
}

TEST(ibrs_must_be_written_again_after_ring_3_even_if_it_stayed_set)
{
    begin((struct scenario){.legacy_ibrs = true});
    write_msr(SPEC_CTRL, 1);
    enter(MODE_HOST_USER);
    take(BRANCH_RETURN, VICTIM, T0);
    assert_string_equal(objection(), "");
    enter(MODE_HOST_KERNEL);
    take(BRANCH_RETURN, KERNEL, KERNEL + 8);
    assert_contains(objection(), "a return");
}

TEST(stibp_is_no_stand_in_and_nor_is_another_cpus_write)
{
    begin((struct scenario){.legacy_ibrs = true});
    write_msr(SPEC_CTRL, 1);
    write_msr(SPEC_CTRL, 2);
    current_cpu = 1;
    write_msr(SPEC_CTRL, 1);
    current_cpu = 0;
    take(BRANCH_INDIRECT_CALL, KERNEL, KERNEL + 8);
    assert_contains(objection(), "an indirect branch");
}

TEST(a_change_of_guest_needs_an_ibpb_on_that_cpu)
{
    begin((struct scenario){.guest_barrier = true});
    change_space();
    ibpb();
    enter(MODE_GUEST_KERNEL);
    enter(MODE_HOST_KERNEL);
    assert_string_equal(objection(), "");

    change_space();
    current_cpu = 1;
    ibpb();
    current_cpu = 0;
    enter(MODE_HOST_USER);
    assert_string_equal(objection(), "CPU 0 turned to another guest without an IBPB");
    assert_int_equal(last_scenario()->check.guest_changes, 2);
}

TEST(a_cpus_first_guest_needs_none_and_nor_does_any_if_none_was_chosen)
{
    begin((struct scenario){.guest_barrier = true});
    current_cpu = 1;
    change_space();
    enter(MODE_HOST_USER);
    assert_string_equal(objection(), "");

    begin((struct scenario){.guest_barrier = false});
    change_space();
    enter(MODE_GUEST_KERNEL);
    assert_string_equal(objection(), "");
}

TEST(other_counts_set_the_length_that_a_clear_needs)
{
    const struct scenario scenario = {.defence = DEFENCE_BHB_LONG,
                                      .clear_start = CLEAR_START,
                                      .clear_end = CLEAR_END,
                                      .bhb_outer = 2,
                                      .bhb_inner = 3};
    begin(scenario);
    clear(18, 3, 3);
    enter(MODE_HOST_USER);
    assert_string_equal(objection(), "");

    begin(scenario);
    clear(17, 3, 3);
    enter(MODE_HOST_USER);
    assert_contains(objection(), "took 17 branches");
}
