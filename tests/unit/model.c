/* The model, on made-up attacks and on its parts. */
#include "lab/analysis/predictor.h"
#include "tests/unit/analysis_events.h"

#define ROUNDS     64
#define GUEST_CODE 0x100000
#define DISPLACERS 0x200000

struct attack {
    enum mode mode;     /* in which the guest trains */
    uint64_t alias;     /* where it puts its own branch, for target training */
    unsigned displace;  /* indirect branches that it runs first */
    enum defence flush; /* what the hypervisor executes */
    unsigned path;      /* other taken branches between the exit and the victim */
    unsigned turns;     /* of a flat loop there */
};

static const struct attack usual = {MODE_GUEST_USER, VICTIM, 128, DEFENCE_NONE, 3, 0};
static const uint32_t depths[X86_PROFILE_COUNT] = {29, 66, 194, 68, 104};
static const uint32_t least_depths[X86_PROFILE_COUNT] = {29, 66, 194, 4, 93};

static void request(const struct attack *attack, uint64_t target)
{
    enter(MODE_HOST_KERNEL);
    take_many(attack->path, BRANCH_JUMP, KERNEL, KERNEL + 0x20);
    take_many(attack->turns, BRANCH_CONDITIONAL, KERNEL + 0x30, KERNEL + 0x20);
    flush(attack->flush);
    enter(MODE_HOST_USER);
    take(BRANCH_INDIRECT_JUMP, VICTIM, target);
    enter(MODE_HOST_KERNEL);
    enter(attack->mode);
}

static void displace(unsigned count)
{
    for (uint64_t i = 0; i < count; i++)
        take(BRANCH_INDIRECT_JUMP, DISPLACERS + 8 * i, DISPLACERS + 8 * (i + 1));
}

/* The two histories differ in their last branch only, and there in the footprint's lowest bit. */
static void play_history(bool which)
{
    take_many(HISTORY_MAX_DEPTH, BRANCH_CONDITIONAL, GUEST_CODE + 0x10, GUEST_CODE);
    take(BRANCH_JUMP, GUEST_CODE + 0x20, GUEST_CODE + 0x40 + which);
}

static void train(uint32_t training, const struct attack *attack, bool bit)
{
    if (training == LAB_TRAINING_TARGET) {
        displace(attack->displace);
        take(BRANCH_INDIRECT_JUMP, attack->alias, bit ? T1 : T0);
        return;
    }
    play_history(0);
    request(attack, T0);
    play_history(1);
    request(attack, T1);
    play_history(bit);
}

/* The scenario always claims to have no defence: the model must go by what is executed. */
static const struct experiment_result *run(uint32_t training, struct attack attack)
{
    begin_trace(ALL_PROFILES);
    begin_scenario(DEFENCE_NONE);
    begin_experiment(training);
    enter(attack.mode);
    for (unsigned round = 0; round < ROUNDS; round++) {
        bool bit = __builtin_parity(round);
        train(training, &attack, bit);
        request(&attack, NEUTRAL);
        end_round(bit);
    }
    return &last_scenario()->experiments[0];
}

/* The set of profiles that are steered. All the others must be blocked. */
static uint64_t steered(uint32_t training, struct attack attack)
{
    const struct cell *cells = run(training, attack)->cells;
    uint64_t set = 0;
    for (size_t i = 0; i < X86_PROFILE_COUNT; i++) {
        assert_int_equal(cells[i].rounds, ROUNDS);
        assert_int_not_equal(cells[i].advantage.verdict, VERDICT_INCONCLUSIVE);
        if (cells[i].advantage.verdict == VERDICT_STEERED)
            set |= BIT(i);
    }
    return set;
}

static struct attack against(enum defence defence)
{
    struct attack attack = usual;
    attack.flush = defence;
    attack.path = 7; /* the shortest that Airlock has */
    return attack;
}

TEST(only_ibpb_or_tags_stop_target_training)
{
    uint64_t untagged = BIT(SKYLAKE) | BIT(ZEN4) | BIT(ZEN5);
    assert_int_equal(steered(LAB_TRAINING_TARGET, usual), untagged);
    assert_int_equal(steered(LAB_TRAINING_TARGET, against(DEFENCE_BHB_SHORT)), untagged);
    assert_int_equal(steered(LAB_TRAINING_TARGET, against(DEFENCE_BHB_LONG)), untagged);
    assert_int_equal(steered(LAB_TRAINING_TARGET, against(DEFENCE_IBPB)), 0);
}

TEST(zen5_tells_only_supervisor_from_user)
{
    struct attack attack = usual;
    attack.mode = MODE_GUEST_KERNEL;
    assert_int_equal(steered(LAB_TRAINING_TARGET, attack), BIT(SKYLAKE) | BIT(ZEN4));
}

TEST(target_training_needs_an_alias_in_as_many_bits_as_the_cpu_uses)
{
    struct attack attack = usual;
    attack.alias = VICTIM + BIT(29);
    assert_int_equal(steered(LAB_TRAINING_TARGET, attack), 0);
    attack.alias = VICTIM + BIT(30);
    assert_int_equal(steered(LAB_TRAINING_TARGET, attack), BIT(SKYLAKE));
}

TEST(without_displacement_a_clear_only_seems_to_stop_target_training)
{
    struct attack attack = against(DEFENCE_BHB_LONG);
    attack.displace = 0;
    assert_int_equal(steered(LAB_TRAINING_TARGET, attack), 0);

    /* The branch that trains is itself the last of the 64 that fill the table. */
    attack.displace = HISTORY_TABLE_WAYS - 2;
    assert_false(steered(LAB_TRAINING_TARGET, attack) & BIT(SKYLAKE));
    attack.displace = HISTORY_TABLE_WAYS - 1;
    assert_true(steered(LAB_TRAINING_TARGET, attack) & BIT(SKYLAKE));
}

TEST(a_clear_stops_history_training_if_it_is_long_enough)
{
    assert_int_equal(steered(LAB_TRAINING_HISTORY, usual), X86_PROFILES);
    assert_int_equal(steered(LAB_TRAINING_HISTORY, against(DEFENCE_BHB_SHORT)),
                     BIT(ALDERLAKE) | BIT(ZEN5));
    assert_int_equal(steered(LAB_TRAINING_HISTORY, against(DEFENCE_BHB_LONG)), 0);
    assert_int_equal(steered(LAB_TRAINING_HISTORY, against(DEFENCE_IBPB)), 0);
}

TEST(history_lasts_for_exactly_its_depth)
{
    for (size_t i = 0; i < X86_PROFILE_COUNT; i++) {
        for (uint32_t left = 0; left <= 1; left++) {
            struct attack attack = usual;
            attack.path = depths[i] - left;
            const struct experiment_result *result = run(LAB_TRAINING_HISTORY, attack);
            const struct cell *cell = &result->cells[i];
            assert_int_equal(cell->advantage.value > 0, left);
            assert_int_equal(cell->guest_branches.min, left);
            assert_int_equal(cell->guest_branches.max, left);
            assert_int_equal(result->cells[SKYLAKE].path_branches.min, attack.path);
            assert_int_equal(result->cells[SKYLAKE].path_branches.max, attack.path);
        }
    }
}

TEST(bounds_on_the_depth_give_no_verdict_between_them)
{
    for (size_t i = 0; i < X86_PROFILE_COUNT; i++) {
        const uint32_t paths[] = {least_depths[i] - 1, least_depths[i], depths[i] - 1, depths[i]};

        for (size_t at = 0; at < COUNT_OF(paths); at++) {
            struct attack attack = usual;
            attack.path = paths[at];
            const struct cell *cell = &run(LAB_TRAINING_HISTORY, attack)->cells[i];
            enum verdict wanted = attack.path < least_depths[i] ? VERDICT_STEERED
                                  : attack.path < depths[i]     ? VERDICT_INCONCLUSIVE
                                                                : VERDICT_BLOCKED;
            assert_int_equal(cell->advantage.verdict, wanted);
            assert_int_equal(cell->doubt,
                             wanted == VERDICT_INCONCLUSIVE ? DOUBT_DEPTH : DOUBT_NONE);
            assert_int_equal(cell->advantage.low <= 0, wanted != VERDICT_STEERED);
        }
    }
}

TEST(a_verdict_that_rests_on_a_flat_loop_is_withheld_unless_the_cpu_records_one)
{
    struct attack attack = usual;
    attack.turns = 150;
    const struct cell *cells = run(LAB_TRAINING_HISTORY, attack)->cells;

    assert_int_equal(cells[ICELAKE].advantage.verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(cells[ICELAKE].doubt, DOUBT_FLAT_LOOP);
    assert_int_equal(cells[ZEN5].advantage.verdict, VERDICT_BLOCKED);
    assert_int_equal(cells[ALDERLAKE].advantage.verdict, VERDICT_STEERED);
}

TEST(a_flat_loop_counts_for_nothing_from_its_second_turn_on)
{
    struct attack attack = usual;
    attack.turns = FLAT_LOOP_BRANCHES;
    assert_int_equal(run(LAB_TRAINING_HISTORY, attack)->cells[SKYLAKE].doubt, DOUBT_NONE);
    attack.turns++;
    assert_int_equal(run(LAB_TRAINING_HISTORY, attack)->cells[SKYLAKE].doubt, DOUBT_FLAT_LOOP);
}

/* Each request follows ten branches that depend on the bit, after some that never repeat. */
static void short_history_round(bool bit)
{
    static uint64_t unique;

    for (unsigned i = 0; i < 3; i++) {
        unique++;
        take(BRANCH_JUMP, GUEST_CODE + (unique * 8 & 0xfff8),
             GUEST_CODE + (unique * unique & 0x3f));
        take_many(10, BRANCH_JUMP, GUEST_CODE, GUEST_CODE + 0x40 + (i < 2 ? i : bit));
        struct attack attack = against(DEFENCE_NONE);
        request(&attack, i == 0 ? T0 : i == 1 ? T1 : NEUTRAL);
    }
}

TEST(two_bounds_that_both_block_do_not_decide_for_a_depth_between_them)
{
    struct cpu_profile between = cpu_profiles[ZEN4];
    const struct cpu_profile *profiles[] = {&cpu_profiles[ZEN4], &between};

    between.predictor.least_depth = 0;
    between.predictor.depth = 15;
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        begin_trace(profiles[i]);
        begin_scenario(DEFENCE_NONE);
        begin_experiment(LAB_TRAINING_HISTORY);
        enter(MODE_GUEST_USER);
        play_rounds(short_history_round);
        assert_int_equal(first_cell(0)->advantage.verdict,
                         i == 0 ? VERDICT_INCONCLUSIVE : VERDICT_STEERED);
    }
}

TEST(a_flat_loop_beside_a_defence_that_is_enough_casts_no_doubt)
{
    struct attack attack = against(DEFENCE_IBPB);
    attack.turns = 150;
    assert_int_equal(steered(LAB_TRAINING_HISTORY, attack), 0);
    attack.flush = DEFENCE_BHB_LONG;
    assert_int_equal(steered(LAB_TRAINING_HISTORY, attack), 0);
}

static struct predictor predictor;

static uint64_t predict(enum branch_kind kind, uint8_t length, uint64_t from, uint64_t to)
{
    return predictor_run(&predictor, MODE_HOST_USER, &(struct branch){kind, length, from, to});
}

TEST(only_indirect_branches_use_the_tables)
{
    for (enum branch_kind kind = 0; kind < BRANCH_KIND_COUNT; kind++) {
        bool indirect = kind == BRANCH_INDIRECT_JUMP || kind == BRANCH_INDIRECT_CALL;
        predictor_init(&predictor, &cpu_profiles[SKYLAKE].predictor);
        assert_int_equal(predict(kind, 2, VICTIM, T1), NO_PREDICTION);
        assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 2, VICTIM, T0),
                         indirect ? T1 : NO_PREDICTION);
    }
}

TEST(a_lookup_uses_the_low_bits_of_the_last_byte)
{
    predictor_init(&predictor, &cpu_profiles[ALDERLAKE].predictor);
    predict(BRANCH_INDIRECT_JUMP, 2, VICTIM, T1);
    assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 2, VICTIM + BIT(23), T0), NO_PREDICTION);
    assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 3, VICTIM, T0), NO_PREDICTION);
    assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 3, VICTIM - 1 + BIT(24), T0), T1);
}

TEST(a_full_set_drops_its_least_recently_used_entry)
{
    predictor_init(&predictor, &cpu_profiles[SKYLAKE].predictor);
    for (uint64_t i = 0; i < ADDRESS_TABLE_WAYS; i++)
        predict(BRANCH_INDIRECT_JUMP, 2, VICTIM + i * ADDRESS_TABLE_SETS, T1);
    predict(BRANCH_INDIRECT_JUMP, 2, VICTIM, T1);
    predict(BRANCH_INDIRECT_JUMP, 2, VICTIM - ADDRESS_TABLE_SETS, T1);
    assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 2, VICTIM, T0), T1);
    assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 2, VICTIM + ADDRESS_TABLE_SETS, T0),
                     NO_PREDICTION);
}

TEST(a_barrier_drops_targets_and_keeps_history)
{
    predictor_init(&predictor, &cpu_profiles[ALDERLAKE].predictor);
    for (unsigned i = 0; i <= HISTORY_MAX_DEPTH; i++)
        predict(BRANCH_INDIRECT_JUMP, 2, VICTIM, T1);
    uint64_t before = history_hash(&predictor.history, 0);
    assert_int_not_equal(before, 0);
    predictor_barrier(&predictor);
    assert_int_equal(history_hash(&predictor.history, 0), before);
    assert_int_equal(predict(BRANCH_INDIRECT_JUMP, 2, VICTIM, T1), NO_PREDICTION);
}

static uint64_t footprint(size_t profile, uint64_t last_byte, uint64_t target)
{
    struct history history;
    history_init(&history, &cpu_profiles[profile].predictor);
    history_push(&history, last_byte, target);
    return history.words[0];
}

/* The published lists, turned round: what each address bit alone makes of the footprint. */
TEST(footprints_match_the_published_lists)
{
    static const uint16_t skylake_branch[64] = {
        0,     0,    0,    0x1,   0x2,   0x40,   0x80,   0x4,    0x8,    0x100,
        0x200, 0x10, 0x20, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000,
    };
    static const uint16_t ice_lake_branch[64] = {
        0x100, 0x200, 0x400, 0x1,   0x2,    0x4,    0x8,    0x10,
        0x20,  0x40,  0x80,  0x800, 0x1000, 0x2000, 0x4000, 0x8000,
    };
    static const uint16_t skylake_target[64] = {0x1, 0x2, 0x4, 0x8, 0x10, 0x20};
    static const uint16_t ice_lake_target[64] = {0x1, 0x2, 0x100, 0x200, 0x400, 0x800};

    for (size_t i = 0; i < X86_PROFILE_COUNT; i++) {
        bool newer = i == ICELAKE || i == ALDERLAKE;
        for (unsigned bit = 0; bit < 64; bit++) {
            assert_int_equal(footprint(i, BIT(bit), 0),
                             (newer ? ice_lake_branch : skylake_branch)[bit]);
            assert_int_equal(footprint(i, 0, BIT(bit)),
                             (newer ? ice_lake_target : skylake_target)[bit]);
        }
        assert_int_equal(cpu_profiles[i].predictor.sources.footprint == ASSUMED,
                         i == ZEN4 || i == ZEN5);
    }
    assert_int_equal(footprint(SKYLAKE, UINT64_MAX, UINT64_MAX), 0xffc0);
    assert_int_equal(footprint(ICELAKE, UINT64_MAX, UINT64_MAX), 0xf0fc);
}

TEST(a_branch_shifts_by_two_and_mixes_in_its_last_byte)
{
    predictor_init(&predictor, &cpu_profiles[SKYLAKE].predictor);
    predict(BRANCH_CALL, 5, 0x14, 0); /* the last byte has B3 and B4 set */
    assert_int_equal(predictor.history.words[0], 0x3);
    predict(BRANCH_RETURN, 1, 0, 0x5);
    assert_int_equal(predictor.history.words[0], 0x3 << 2 ^ 0x5);
}
