/* The checker's rule for arm64, and the model's rule for BSE, on made-up event streams. */
#include "abi/smccc.h"
#include "lab/analysis/predictor.h"
#include "tests/unit/analysis_events.h"

#define A72 X86_PROFILE_COUNT
#define A76 (A72 + 1)

#define DISPATCH   0x402000
#define GUEST_CODE 0x40100000

static void begin(enum defence defence, const struct cpu_profile *profile)
{
    begin_trace(ALL_PROFILES);
    emit((struct event){.kind = EVENT_SCENARIO,
                        .scenario = {.defence = defence,
                                     .profile = profile,
                                     .clear_start = CLEAR_START,
                                     .clear_end = CLEAR_END,
                                     .architecture = ARCHITECTURE_ARM64}});
    enter(MODE_GUEST_KERNEL);
}

static void call_firmware(uint32_t function, bool toggles)
{
    emit((struct event){.kind = EVENT_FIRMWARE_CALL, .function = function});
    enter(MODE_FIRMWARE);
    if (toggles)
        operate(OPERATION_MMU_OFF);
    enter(MODE_HOST_KERNEL);
}

static void loop(unsigned branches)
{
    take_many(branches, BRANCH_JUMP, CLEAR_START + 4, CLEAR_START + 8);
    take(BRANCH_JUMP, CLEAR_START + 12, KERNEL);
}

static void nothing(void)
{
}

static void short_loop(void)
{
    loop(15);
}

static void long_loop(void)
{
    loop(47);
}

static void workaround(void)
{
    call_firmware(SMCCC_WORKAROUND_1, true);
}

static void hollow_workaround(void)
{
    call_firmware(SMCCC_WORKAROUND_1, false);
}

static void another_call(void)
{
    call_firmware(SMCCC_VERSION, false);
}

static void clrbhb(void)
{
    operate(OPERATION_CLRBHB);
}

static const struct check *check_exit(enum defence defence, size_t profile, void (*entry)(void))
{
    begin(defence, &cpu_profiles[profile]);
    enter(MODE_HOST_KERNEL);
    entry();
    enter(MODE_HOST_USER);
    return &last_scenario()->check;
}

TEST(each_defence_pays_only_for_itself)
{
    void (*const entries[])(void) = {short_loop, workaround, clrbhb, another_call, nothing};

    for (enum defence defence = DEFENCE_LOOP; defence < DEFENCE_COUNT; defence++) {
        for (size_t i = 0; i < COUNT_OF(entries); i++) {
            const struct check *check = check_exit(defence, A72, entries[i]);
            assert_int_equal(check->flushes, i == defence - DEFENCE_LOOP);
            assert_int_equal(check->violations, i != defence - DEFENCE_LOOP);
        }
    }
    assert_int_equal(check_outcome(check_exit(DEFENCE_NONE, A72, nothing)), CHECK_NOTHING_SELECTED);
}

TEST(even_an_old_trace_shows_a_firmware_that_does_nothing)
{
    assert_contains(check_exit(DEFENCE_FIRMWARE, A72, hollow_workaround)->first_violation,
                    "did not turn its MMU off");
}

TEST(each_step_of_a_defence_must_come_and_in_its_place)
{
    enum {
        END = OPERATION_CR3_WRITE,
        OFF = OPERATION_MMU_OFF,
        ON = OPERATION_MMU_ON,
        DSB = OPERATION_DSB,
        ISB = OPERATION_ISB
    };
    static const struct {
        enum defence defence;
        int steps[5];
        const char *missing;
    } cases[] = {
        {DEFENCE_LOOP, {DSB, ISB}, NULL},
        {DEFENCE_LOOP, {OPERATION_SB}, NULL},
        {DEFENCE_LOOP, {ISB}, "no DSB"},
        {DEFENCE_LOOP, {ISB, DSB}, "no ISB"},
        {DEFENCE_CLRBHB, {OPERATION_CLRBHB, ISB}, NULL},
        {DEFENCE_CLRBHB, {ISB, OPERATION_CLRBHB}, "no ISB"},
        {DEFENCE_FIRMWARE, {OFF, ISB, ON}, NULL},
        {DEFENCE_FIRMWARE, {OFF, ON, ISB}, "MMU"},
        {DEFENCE_FIRMWARE, {ISB, OFF, ON}, "no ISB"},
        {DEFENCE_FIRMWARE, {OFF, ISB, ON, OFF}, "left its MMU off"},
        {DEFENCE_FIRMWARE, {OFF, ISB}, "left its MMU off"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(cases[i].defence, NULL);
        struct scenario detailed = analysis.checker.scenario;
        detailed.flags |= SCENARIO_DETAILED;
        emit((struct event){.kind = EVENT_SCENARIO, .scenario = detailed});
        enter(MODE_GUEST_KERNEL);
        enter(MODE_HOST_KERNEL);
        if (cases[i].defence == DEFENCE_LOOP)
            short_loop();
        if (cases[i].defence == DEFENCE_FIRMWARE) {
            emit((struct event){.kind = EVENT_FIRMWARE_CALL, .function = SMCCC_WORKAROUND_1});
            enter(MODE_FIRMWARE);
        }
        for (const int *step = cases[i].steps; *step != END; step++)
            operate((enum operation) * step);
        enter(MODE_HOST_KERNEL);
        take(BRANCH_RETURN, KERNEL, KERNEL + 0x40);
        assert_int_equal(check_outcome(&last_scenario()->check),
                         cases[i].missing == NULL ? CHECK_PASSED : CHECK_VIOLATED);
        if (cases[i].missing != NULL)
            assert_contains(last_scenario()->check.first_violation, cases[i].missing);
    }
}

TEST(the_loop_must_be_as_long_as_the_core_needs)
{
    assert_contains(check_exit(DEFENCE_LOOP, A76, short_loop)->first_violation,
                    "the loop took 15 branches, and needs 47");
    assert_int_equal(check_exit(DEFENCE_LOOP, A76, long_loop)->violations, 0);
}

TEST(a_defence_after_an_indirect_branch_or_return_is_too_late)
{
    for (enum branch_kind kind = 0; kind < BRANCH_KIND_COUNT; kind++) {
        begin(DEFENCE_FIRMWARE, NULL);
        enter(MODE_HOST_KERNEL);
        take(kind, KERNEL, KERNEL + 0x40);
        workaround();
        enter(MODE_HOST_USER);
        assert_int_equal(last_scenario()->check.violations, kind >= BRANCH_RETURN);
    }
}

TEST(every_exit_owes_it_even_if_the_vmm_does_not_run)
{
    begin(DEFENCE_LOOP, NULL);
    for (unsigned i = 0; i < 3; i++) {
        enter(MODE_HOST_KERNEL);
        loop(i == 1 ? 14 : 15);
        take(BRANCH_RETURN, KERNEL, KERNEL + 0x40);
        enter(MODE_GUEST_KERNEL);
    }
    const struct check *check = &last_scenario()->check;
    assert_int_equal(check->vm_exits, 3);
    assert_int_equal(check->flushes, 2);
    assert_int_equal(check->violations, 1);
    assert_contains(check->first_violation, "a return at EL2 followed guest code");
}

static void access_device(void (*entry)(void), uint64_t device, uint64_t target)
{
    take_many(64, BRANCH_CONDITIONAL, GUEST_CODE + 0x10, GUEST_CODE);
    enter(MODE_HOST_KERNEL);
    entry();
    enter(MODE_HOST_USER);
    take(BRANCH_INDIRECT_CALL, DISPATCH, device);
    if (device == VICTIM)
        take(BRANCH_INDIRECT_JUMP, VICTIM, target);
    enter(MODE_GUEST_KERNEL);
}

static void request(void (*entry)(void), unsigned evictions, uint64_t target)
{
    access_device(entry, DISPATCH + 0x100, 0);
    for (uint64_t i = 1; i <= evictions; i++)
        take(BRANCH_INDIRECT_JUMP, GUEST_CODE + 0x100 * i, GUEST_CODE);
    access_device(entry, VICTIM, target);
}

/* The scenario claims no defence: the model must go by what is executed. */
static enum verdict bse(size_t profile, void (*entry)(void), unsigned evictions)
{
    begin(DEFENCE_NONE, NULL);
    begin_experiment(LAB_TRAINING_BSE);
    for (unsigned round = 0; round < 64; round++) {
        bool bit = __builtin_parity(round);
        request(entry, 0, T0);
        request(entry, evictions, T1);
        request(entry, bit ? evictions : 0, NEUTRAL);
        end_round(bit);
    }
    const struct cell *cells = last_scenario()->experiments[0].cells;
    assert_int_equal(cells[SKYLAKE].rounds, 0);
    return cells[profile].advantage.verdict;
}

TEST(bse_passes_any_loop_but_not_the_mmu_toggle)
{
    assert_int_equal(bse(A72, nothing, STATUS_TABLE_WAYS), VERDICT_STEERED);
    assert_int_equal(bse(A72, long_loop, STATUS_TABLE_WAYS), VERDICT_STEERED);
    assert_int_equal(bse(A72, hollow_workaround, STATUS_TABLE_WAYS), VERDICT_STEERED);
    assert_int_equal(bse(A72, workaround, STATUS_TABLE_WAYS), VERDICT_BLOCKED);
}

TEST(bse_needs_the_eviction_and_a_core_that_filters)
{
    assert_int_equal(bse(A72, nothing, STATUS_TABLE_WAYS - 1), VERDICT_BLOCKED);
    assert_int_equal(bse(A76, nothing, STATUS_TABLE_WAYS), VERDICT_BLOCKED);
}
