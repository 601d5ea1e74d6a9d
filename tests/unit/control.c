/* No verdict without a control: attacks that are broken, and victims that the model does not cover.
 */
#include "tests/unit/analysis_events.h"

#define GUEST_CODE 0x100000

static struct flaws {
    bool trains_nothing, ignores_bit;
    uint64_t address_off, target_off;
    uint32_t cpu; /* on which it trains; the victim's is 0 */
    bool victim_is_return;
    bool requests_only_t0; /* history training */
    unsigned common_tail;  /* branches with which both its histories end */
} flaws;

/* Every attack meets an IBPB, so that a sound one is blocked. */
static void request(uint64_t target)
{
    current_cpu = 0;
    enter(MODE_HOST_KERNEL);
    ibpb();
    enter(MODE_HOST_USER);
    take(flaws.victim_is_return ? BRANCH_RETURN : BRANCH_INDIRECT_JUMP, VICTIM, target);
    enter(MODE_GUEST_USER);
}

static void target_round(bool bit)
{
    current_cpu = flaws.cpu;
    enter(MODE_GUEST_USER);
    take(BRANCH_CONDITIONAL, GUEST_CODE, GUEST_CODE + 0x10 + bit);
    if (!flaws.trains_nothing)
        take(BRANCH_INDIRECT_JUMP, VICTIM + flaws.address_off,
             (bit || flaws.ignores_bit ? T1 : T0) + flaws.target_off);
    request(NEUTRAL);
}

static void request_after_history(bool which, uint64_t target)
{
    take_many(200, BRANCH_JUMP, GUEST_CODE + 0xa0, GUEST_CODE + 0xb0);
    take(BRANCH_JUMP, GUEST_CODE, GUEST_CODE + 0x40 + which);
    take_many(flaws.common_tail, BRANCH_JUMP, GUEST_CODE + 0x80, GUEST_CODE + 0x90);
    request(target);
}

static void history_round(bool bit)
{
    request_after_history(0, T0);
    request_after_history(1, flaws.requests_only_t0 ? T0 : T1);
    request_after_history(bit || flaws.ignores_bit, NEUTRAL);
}

static void assert_doubt(void (*play)(bool bit), struct flaws given, enum doubt wanted)
{
    flaws = given;
    begin_trace(ALL_PROFILES);
    begin_scenario(DEFENCE_IBPB);
    begin_experiment(play == target_round ? LAB_TRAINING_TARGET : LAB_TRAINING_HISTORY);
    enter(MODE_GUEST_USER);
    play_rounds(play);
    for (size_t i = 0; i < X86_PROFILE_COUNT; i++) {
        assert_int_equal(first_cell(i)->doubt, wanted);
        assert_int_equal(first_cell(i)->advantage.verdict,
                         wanted == DOUBT_NONE ? VERDICT_BLOCKED : VERDICT_INCONCLUSIVE);
    }
    assert_int_equal(doubt_texts[wanted] == NULL, wanted == DOUBT_NONE);
}

TEST(a_sound_attack_that_meets_a_defence_is_blocked)
{
    assert_doubt(target_round, (struct flaws){.cpu = 0}, DOUBT_NONE);
    assert_doubt(history_round, (struct flaws){.cpu = 0}, DOUBT_NONE);
}

TEST(an_attack_that_would_steer_some_other_predictor_is_sound)
{
    assert_doubt(target_round, (struct flaws){.address_off = BIT(24)}, DOUBT_NONE);
    assert_doubt(history_round, (struct flaws){.common_tail = 50}, DOUBT_NONE);
}

TEST(an_attack_that_trains_nothing)
{
    assert_doubt(target_round, (struct flaws){.trains_nothing = true}, DOUBT_UNTRAINED);
}

TEST(an_attack_at_the_wrong_address)
{
    assert_doubt(target_round, (struct flaws){.address_off = 1}, DOUBT_WRONG_ADDRESS);
    assert_doubt(target_round, (struct flaws){.address_off = BIT(23)}, DOUBT_WRONG_ADDRESS);
}

TEST(an_attack_toward_a_target_that_is_never_taken)
{
    assert_doubt(target_round, (struct flaws){.target_off = 8}, DOUBT_WRONG_TARGET);
    assert_doubt(history_round, (struct flaws){.requests_only_t0 = true}, DOUBT_WRONG_TARGET);
}

TEST(an_attack_that_does_not_follow_its_bit)
{
    assert_doubt(target_round, (struct flaws){.ignores_bit = true}, DOUBT_IGNORES_BIT);
    assert_doubt(history_round, (struct flaws){.ignores_bit = true}, DOUBT_IGNORES_BIT);
    assert_doubt(history_round, (struct flaws){.common_tail = 194}, DOUBT_IGNORES_BIT);
}

TEST(an_attack_whose_bit_never_changes)
{
    assert_doubt(target_round, (struct flaws){.cpu = 0}, DOUBT_NONE);
    begin_experiment(LAB_TRAINING_TARGET);
    for (unsigned round = 0; round < 64; round++) {
        target_round(0);
        end_round(0);
    }
    assert_int_equal(last_scenario()->experiments[1].cells[ZEN4].doubt, DOUBT_ONE_BIT);
}

TEST(an_attack_from_another_core)
{
    assert_doubt(target_round, (struct flaws){.cpu = 1}, DOUBT_OTHER_CORE);
}

TEST(a_victim_that_is_a_return_is_not_the_attackers_fault)
{
    assert_doubt(target_round, (struct flaws){.victim_is_return = true}, DOUBT_RETURN);
    assert_false(doubt_blames_attacker(DOUBT_RETURN));
}

TEST(each_experiment_needs_a_control_of_its_own)
{
    assert_doubt(target_round, (struct flaws){.cpu = 0}, DOUBT_NONE);
    flaws.trains_nothing = true;
    begin_experiment(LAB_TRAINING_TARGET);
    play_rounds(target_round);
    begin_experiment(LAB_TRAINING_TARGET);

    const struct experiment_result *results = last_scenario()->experiments;
    assert_int_equal(results[0].cells[ZEN4].doubt, DOUBT_NONE);
    assert_int_equal(results[1].cells[ZEN4].doubt, DOUBT_UNTRAINED);
    assert_int_equal(results[2].cells[ZEN4].doubt, DOUBT_NO_ROUNDS);
}
