/* How events are sorted into scenarios, experiments and rounds. */
#include "tests/unit/analysis_events.h"

static void begin(const struct cpu_profile *only)
{
    begin_trace(only);
    begin_scenario(DEFENCE_NONE);
    begin_experiment(LAB_TRAINING_TARGET);
}

static void jump_at_victim(enum mode mode, uint64_t target)
{
    enter(mode);
    take(BRANCH_INDIRECT_JUMP, VICTIM, target);
}

static const struct cell *skylake_cell(size_t experiment)
{
    return &last_scenario()->experiments[experiment].cells[SKYLAKE];
}

TEST(events_before_the_first_scenario_are_passed_over)
{
    begin_trace(ALL_PROFILES);
    begin_experiment(LAB_TRAINING_TARGET);
    jump_at_victim(MODE_HOST_USER, T1);
    end_round(1);
    analysis_finish(&analysis);
    assert_int_equal(analysis.scenario_count, 0);

    begin_scenario(DEFENCE_NONE);
    jump_at_victim(MODE_HOST_USER, T1);
    end_round(1);
    assert_int_equal(last_scenario()->experiment_count, 0);
    assert_int_equal(last_scenario()->instructions, 4);
}

TEST(a_round_needs_a_victim_branch_of_its_own)
{
    begin(ALL_PROFILES);
    jump_at_victim(MODE_GUEST_USER, T1);
    jump_at_victim(MODE_HOST_KERNEL, T1);
    enter(MODE_HOST_USER);
    take(BRANCH_JUMP, VICTIM, T1);
    take(BRANCH_INDIRECT_JUMP, VICTIM + 2, T1);
    end_round(1);
    assert_int_equal(skylake_cell(0)->rounds, 0);

    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    end_round(1);
    end_round(0);
    assert_int_equal(skylake_cell(0)->rounds, 1);
    assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].t1_predicted[1], 1);

    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    begin_experiment(LAB_TRAINING_HISTORY);
    end_round(0);
    assert_int_equal(skylake_cell(0)->rounds, 1);
    assert_int_equal(skylake_cell(1)->rounds, 0);
    assert_int_equal(last_scenario()->experiments[1].experiment.training, LAB_TRAINING_HISTORY);
}

TEST(the_latest_victim_branch_is_scored)
{
    begin(ALL_PROFILES);
    jump_at_victim(MODE_HOST_USER, T1);
    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    end_round(0);
    assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].rounds[0], 1);
    assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].t1_predicted[0], 1);
}

TEST(cpus_share_no_predictor)
{
    begin(ALL_PROFILES);
    jump_at_victim(MODE_GUEST_USER, T1);
    current_cpu = 1;
    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    end_round(0);
    enter(MODE_HOST_KERNEL);
    ibpb();
    current_cpu = 0;
    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    end_round(1);
    assert_int_equal(skylake_cell(0)->rounds, 2);
    assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].t1_predicted[0], 0);
    assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].t1_predicted[1], 1);
}

TEST(only_a_barrier_that_the_cpu_accepts_empties_the_tables)
{
    static const struct {
        struct msr_write write;
        bool on_skylake, on_zen4; /* whether the entry survives */
    } cases[] = {{{0x49, 1}, false, false},
                 {{0x49, 0x80}, true, false},
                 {{0x49, 3}, true, true},
                 {{0x49, 0}, true, true},
                 {{0x48, 1}, true, true}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(ALL_PROFILES);
        jump_at_victim(MODE_GUEST_USER, T1);
        enter(MODE_HOST_KERNEL);
        write_msr(cases[i].write.index, cases[i].write.value);
        jump_at_victim(MODE_HOST_USER, NEUTRAL);
        end_round(1);
        assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].t1_predicted[1],
                         cases[i].on_skylake);
        assert_int_equal(
            last_scenario()->experiments[0].cells[ZEN4].tallies[READING_DEEPEST].t1_predicted[1],
            cases[i].on_zen4);
    }
}

TEST(each_scenario_starts_afresh)
{
    begin(ALL_PROFILES);
    jump_at_victim(MODE_GUEST_USER, T1);
    begin_scenario(DEFENCE_IBPB);
    begin_experiment(LAB_TRAINING_TARGET);
    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    end_round(1);

    assert_int_equal(skylake_cell(0)->rounds, 1);
    assert_int_equal(skylake_cell(0)->tallies[READING_DEEPEST].t1_predicted[1], 0);
    assert_int_equal(analysis.scenario_count, 2);
    assert_int_equal(analysis.scenarios[0].check.guest_instructions, 2);
    assert_int_equal(analysis.scenarios[1].scenario.defence, DEFENCE_IBPB);
    assert_int_equal(check_outcome(&analysis.scenarios[1].check), CHECK_NO_GUEST);
}

TEST(only_the_profiles_asked_for_are_modelled)
{
    begin(&cpu_profiles[ZEN4]);
    enter(MODE_GUEST_USER);
    take_many(3, BRANCH_JUMP, T0, T0);
    enter(MODE_HOST_USER);
    take_many(2, BRANCH_JUMP, T0, T0);
    jump_at_victim(MODE_HOST_USER, NEUTRAL);
    end_round(1);

    const struct experiment_result *result = &last_scenario()->experiments[0];
    assert_int_equal(analysis.profile_count, 1);
    assert_int_equal(result->cells[0].path_branches.max, 2);
    assert_int_equal(result->cells[0].guest_branches.max, 3);
    assert_int_equal(result->cells[0].rounds, 1);
    assert_int_equal(result->cells[0].advantage.verdict, VERDICT_INCONCLUSIVE);
}
