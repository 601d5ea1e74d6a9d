/* The checker's rules that a scenario's flags put in force, kept and broken. */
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
    operate(OPERATION_CR3_WRITE);
}

TEST(only_returns_and_indirect_branches_need_ibrs)
{
    for (enum branch_kind kind = BRANCH_JUMP; kind < BRANCH_KIND_COUNT; kind++) {
        begin((struct scenario){.flags = SCENARIO_LEGACY_IBRS});
        take(kind, KERNEL, KERNEL + 8);
        if (kind == BRANCH_JUMP || kind == BRANCH_CONDITIONAL || kind == BRANCH_CALL)
            assert_string_equal(objection(), "");
        else
            assert_contains(objection(), "at 0xffffffff80100000 on CPU 0 with legacy IBRS dropped");

        begin((struct scenario){.flags = SCENARIO_LEGACY_IBRS});
        write_msr(SPEC_CTRL, 1);
        take(kind, KERNEL, KERNEL + 8);
        assert_string_equal(objection(), "");

        begin((struct scenario){.flags = 0});
        take(kind, KERNEL, KERNEL + 8);
        assert_string_equal(objection(), "");
    }
}

TEST(ibrs_must_be_written_again_after_ring_3_even_if_it_stayed_set)
{
    begin((struct scenario){.flags = SCENARIO_LEGACY_IBRS});
    write_msr(SPEC_CTRL, 1);
    enter(MODE_HOST_USER);
    take(BRANCH_RETURN, VICTIM, T0);
    assert_string_equal(objection(), "");
    enter(MODE_HOST_KERNEL);
    take(BRANCH_RETURN, KERNEL, KERNEL + 8);
    assert_contains(objection(), "a return");
}

TEST(a_reserved_bit_sets_no_ibrs)
{
    begin((struct scenario){.flags = SCENARIO_LEGACY_IBRS});
    write_msr(SPEC_CTRL, BIT(63) | 1);
    assert_contains(objection(), "to SPEC_CTRL on CPU 0, for which this CPU would raise #GP");
}

TEST(stibp_is_no_stand_in_and_nor_is_another_cpus_write)
{
    begin((struct scenario){.flags = SCENARIO_LEGACY_IBRS});
    write_msr(SPEC_CTRL, 1);
    write_msr(SPEC_CTRL, 2);
    current_cpu = 1;
    write_msr(SPEC_CTRL, 1);
    current_cpu = 0;
    take(BRANCH_INDIRECT_CALL, KERNEL, KERNEL + 8);
    assert_contains(objection(), "an indirect branch");
}

TEST(in_an_old_trace_a_change_of_guest_shows_by_cr3_and_needs_an_ibpb_on_that_cpu)
{
    begin((struct scenario){.flags = SCENARIO_GUEST_BARRIER});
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
    begin((struct scenario){.flags = SCENARIO_GUEST_BARRIER});
    current_cpu = 1;
    change_space();
    enter(MODE_HOST_USER);
    assert_string_equal(objection(), "");

    begin((struct scenario){.flags = 0});
    change_space();
    enter(MODE_GUEST_KERNEL);
    assert_string_equal(objection(), "");
}

static void run_guest(uint64_t name)
{
    emit((struct event){.kind = EVENT_GUEST, .guest = name});
    enter(MODE_GUEST_KERNEL);
    enter(MODE_HOST_KERNEL);
}

TEST(a_detailed_trace_says_which_guest_runs_and_cr3_means_nothing)
{
    begin((struct scenario){.flags = SCENARIO_DETAILED | SCENARIO_GUEST_BARRIER});
    run_guest(7);
    change_space();
    run_guest(7);
    ibpb();
    run_guest(0);
    run_guest(9);
    assert_string_equal(objection(), "");
    run_guest(0);
    run_guest(7);
    assert_contains(objection(), "another guest without an IBPB");
    assert_int_equal(last_scenario()->check.guest_changes, 2);
}

TEST(a_write_to_cr3_after_the_flush_loses_no_count)
{
    begin((struct scenario){.defence = DEFENCE_IBPB, .flags = SCENARIO_GUEST_BARRIER});
    ibpb();
    change_space();
    enter(MODE_HOST_USER);
    assert_string_equal(objection(), "");
    assert_int_equal(last_scenario()->check.ring3_entries_after_guest, 1);
    assert_int_equal(last_scenario()->check.flushes, 1);
}

TEST(the_barrier_must_be_valid_on_the_cpu_and_as_strong_as_the_selected_one)
{
    const struct cpu_profile *intel = &cpu_profiles[SKYLAKE], *amd = &cpu_profiles[ZEN4];
    const struct {
        const struct cpu_profile *profile;
        uint32_t flags;
        uint64_t value;
        const char *objection;
    } cases[] = {
        {intel, 0, 0x80, "#GP"},
        {intel, 0, 0x81, "#GP"},
        {intel, 0, 3, "#GP"},
        {amd, 0, BIT(32) | 1, "#GP"},
        {NULL, 0, 5, "#GP"},
        {amd, 0, 0x80, NULL},
        {amd, SCENARIO_DETAILED, 0x80, "no IBPB"},
        {amd, SCENARIO_DETAILED | SCENARIO_SBPB, 0x80, NULL},
        {amd, SCENARIO_DETAILED | SCENARIO_SBPB, 1, NULL},
        {intel, SCENARIO_DETAILED | SCENARIO_SBPB, 0x80, "#GP"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin((struct scenario){
            .defence = DEFENCE_IBPB, .profile = cases[i].profile, .flags = cases[i].flags});
        write_msr(0x49, cases[i].value);
        enter(MODE_HOST_USER);
        assert_int_equal(last_scenario()->check.flushes, cases[i].objection == NULL);
        assert_contains(objection(), cases[i].objection != NULL ? cases[i].objection : "");
    }
}

TEST(ibpb_on_vm_exit_comes_before_any_return_and_after_every_exit)
{
    begin((struct scenario){.flags = SCENARIO_EXIT_BARRIER});
    ibpb();
    take(BRANCH_RETURN, KERNEL, KERNEL + 8);
    assert_int_equal(check_outcome(&last_scenario()->check), CHECK_PASSED);
    assert_int_equal(last_scenario()->check.spare_ibpbs, 0);
    run_guest(0);
    take(BRANCH_RETURN, KERNEL, KERNEL + 8);
    ibpb();
    assert_contains(objection(),
                    "a return followed guest code on CPU 0: no IBPB was issued on the VM");

    begin((struct scenario){.flags = SCENARIO_EXIT_BARRIER});
    enter(MODE_HOST_USER);
    assert_contains(objection(), "ring 3 followed");
}

static void begin_clear(uint32_t flags)
{
    begin((struct scenario){.defence = DEFENCE_BHB_SHORT,
                            .clear_start = CLEAR_START,
                            .clear_end = CLEAR_END,
                            .flags = flags});
    enter_clear();
    inside_clear(62, 6, 6);
}

static const char *after_indirect_branch(void)
{
    leave_clear();
    take(BRANCH_INDIRECT_JUMP, KERNEL, KERNEL + 8);
    return objection();
}

TEST(an_indirect_branch_after_a_clear_needs_a_fence_if_the_trace_could_show_one)
{
    begin_clear(SCENARIO_DETAILED);
    assert_contains(after_indirect_branch(), "after a BHB clear, with no LFENCE between");

    begin_clear(SCENARIO_DETAILED);
    operate(OPERATION_LFENCE);
    assert_string_equal(after_indirect_branch(), "");

    begin_clear(SCENARIO_DETAILED);
    operate(OPERATION_LFENCE);
    inside_clear(1, 0, 0);
    write_msr(0x830, 0); /* the x2APIC, which holds nothing back */
    assert_contains(after_indirect_branch(), "no LFENCE");

    begin_clear(0);
    assert_string_equal(after_indirect_branch(), "");
}

TEST(a_spare_clear_fails_only_where_none_is_promised)
{
    for (uint32_t i = 0; i < 2; i++) {
        begin_clear(SCENARIO_DETAILED | (i == 1 ? SCENARIO_MAY_WASTE : 0));
        leave_clear();
        operate(OPERATION_IRET);
        run_guest(0);
        flush(DEFENCE_BHB_SHORT);
        enter(MODE_HOST_USER);
        assert_int_equal(last_scenario()->check.spare_clears, 1);
        assert_int_equal(check_outcome(&last_scenario()->check),
                         i == 0 ? CHECK_WASTEFUL : CHECK_PASSED);
    }
}

TEST(what_the_log_claims_must_be_in_force)
{
    for (size_t i = 0; i < rule_count; i++) {
        if (rules[i].claim == 0)
            continue;
        begin((struct scenario){.flags = rules[i].claim});
        assert_contains(objection(), "name a defence that is not in force");
    }
    begin((struct scenario){.defence = DEFENCE_BHB_LONG, .flags = SCENARIO_CLAIMS_IBPB});
    assert_contains(objection(), "IBPB for the VMM");
    begin((struct scenario){.defence = DEFENCE_BHB_LONG, .flags = SCENARIO_CLAIMS_CLEAR});
    assert_string_equal(objection(), "");
}

TEST(legacy_ibrs_alone_is_no_defence_of_the_vmm)
{
    begin((struct scenario){.flags = SCENARIO_LEGACY_IBRS});
    enter(MODE_HOST_USER);
    assert_string_equal(check_outcome_name(&last_scenario()->check), "nothing-selected");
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

TEST(stibp_may_be_dropped_in_ring_0_but_for_no_guest_and_no_vmm)
{
    for (enum mode mode = MODE_HOST_USER; mode <= MODE_GUEST_USER; mode++) {
        begin((struct scenario){.flags = SCENARIO_STIBP});
        write_msr(SPEC_CTRL, 0);
        write_msr(SPEC_CTRL, 2);
        enter(mode);
        enter(MODE_HOST_KERNEL);
        assert_string_equal(objection(), "");
        write_msr(SPEC_CTRL, 1);
        enter(mode);
        assert_contains(objection(), "CPU 0 ran a guest or its VMM with STIBP dropped");
    }
}
