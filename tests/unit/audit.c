/* An audit's reading of made-up traces of Linux. */
#include "lab/audit/audit.h"

#include "tests/unit/unit.h"

#include <stdlib.h>

#define IBPB_STATUS  "Mitigation: IBPB before exit to userspace"
#define EXIT_STATUS  "Mitigation: IBPB on VMEXIT"
#define CLEAR_STATUS "Mitigation: Clear BHB before exit to userspace"

/* The kernel's functions. */
enum {
    VMEXIT = 0x1000,
    VCPU_RUN = 0x2000,
    SYSCALL = 0x3000,
    WRITE_IBPB = 0x4000,
    CLEAR = 0x5000,
    THUNK = 0x6000,
    HANDLER = 0x7000,
    FUNCTION_SIZE = 0x1000,
};

#define CALL_SIZE 5

static struct audit audit;
static const struct check *const check = &audit.trips.checker.check;
static uint64_t gap; /* instructions for each event */
static bool return_thunks;

static void emit(struct event event)
{
    event.instructions = gap;
    trips_add(&audit.trips, &event);
}

static void enter(enum mode mode)
{
    emit((struct event){.kind = EVENT_MODE, .mode = mode});
}

static void take(enum branch_kind kind, uint64_t from, uint64_t to)
{
    emit((struct event){.kind = EVENT_BRANCH, .branch = {kind, CALL_SIZE, from, to}});
}

static void go_back(uint64_t from, uint64_t to)
{
    if (return_thunks)
        take(BRANCH_JUMP, from, THUNK);
    take(BRANCH_RETURN, return_thunks ? THUNK : from, to);
}

static void boot(const char *status, const char *profile)
{
    audit = (struct audit){.profile = profile_named(text_of(profile))};
    gap = 2;
    return_thunks = false;
    assert_true(claim_read(&audit.claim, status, audit.profile));
    emit((struct event){.kind = EVENT_SCENARIO,
                        .scenario = claim_scenario(&audit.claim, audit.profile)});
    enter(MODE_HOST_KERNEL);
}

static void run_guest(void)
{
    enter(MODE_GUEST_USER);
    enter(MODE_HOST_KERNEL);
    take(BRANCH_JUMP, VMEXIT + 1, VMEXIT + 8);
}

static void unwind(void)
{
    go_back(VMEXIT + 0x80, VCPU_RUN + 0x10);
    go_back(VCPU_RUN + 0x80, SYSCALL + 0x10);
}

static void reach_user(void)
{
    enter(MODE_HOST_USER);
    enter(MODE_HOST_KERNEL);
}

static void call_ibpb(uint64_t from)
{
    take(BRANCH_CALL, from, WRITE_IBPB);
    emit((struct event){.kind = EVENT_MSR_WRITE, .msr_write = {0x49, 1}});
    take(BRANCH_CALL, WRITE_IBPB + 0x10, WRITE_IBPB + 0x20); /* an RSB fill */
    go_back(WRITE_IBPB + 0x40, from + CALL_SIZE);
}

/* As Intel describes it. */
static void call_clear(uint64_t from, unsigned outer, unsigned inner)
{
    take(BRANCH_CALL, from, CLEAR);
    take(BRANCH_CALL, CLEAR + 8, CLEAR + 0x40);
    for (unsigned level = 1; level <= outer; level++) {
        take(BRANCH_CALL, CLEAR + 0x40, CLEAR + 0x80);
        for (unsigned turn = 1; turn <= inner; turn++) {
            take(BRANCH_JUMP, CLEAR + 0x84, CLEAR + 0x88);
            if (turn < inner || level < outer)
                take(BRANCH_CONDITIONAL, CLEAR + 0x8c, turn < inner ? CLEAR + 0x84 : CLEAR + 0x40);
        }
    }
    for (unsigned level = 0; level < outer; level++)
        go_back(CLEAR + 0x48, CLEAR + 0x40 + CALL_SIZE);
    go_back(CLEAR + 0x48, CLEAR + 8 + CALL_SIZE);
    take(BRANCH_JUMP, CLEAR + 8 + CALL_SIZE, CLEAR + 0xc0);
    go_back(CLEAR + 0xc4, from + CALL_SIZE);
}

static void trip_with_clear(unsigned outer, unsigned inner)
{
    run_guest();
    unwind();
    call_clear(SYSCALL + 0x20, outer, inner);
    reach_user();
}

static void name_functions(void)
{
    static const char *const names[] = {"",           "vmexit", "vcpu_run", "syscall",
                                        "write_ibpb", "clear",  "thunk",    "handler"};
    uint64_t addresses[AUDITOR_MAX_ADDRESSES];

    audit.function_count = audit_addresses(&audit.trips, addresses);
    for (size_t i = 0; i < audit.function_count; i++) {
        assert_true(i == 0 || addresses[i - 1] <= addresses[i]);
        audit.functions[i] =
            (struct function){addresses[i], round_down(addresses[i], FUNCTION_SIZE),
                              names[addresses[i] / FUNCTION_SIZE]};
    }
}

static void assert_json_is(json_t *value, const char *wanted)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

    assert_string_equal(text, wanted);
    free(text);
    json_decref(value);
}

TEST(each_status_has_its_promise)
{
    const struct cpu_profile *icelake = profile_named(text_of("icelake"));
    struct claim claim;

    assert_true(claim_read(&claim, NULL, icelake) && claim.if_true == AUDIT_UNMITIGATED);
    assert_true(claim_read(&claim, "Vulnerable", icelake) && claim.if_true == AUDIT_UNMITIGATED);
    assert_true(claim_read(&claim, "Not affected", icelake) && claim.if_true == AUDIT_NOT_AFFECTED);
    assert_true(claim_read(&claim, IBPB_STATUS, icelake) && claim.defence == DEFENCE_IBPB);
    assert_true(claim_read(&claim, CLEAR_STATUS, icelake) && claim.defence == DEFENCE_BHB_SHORT);
    assert_false(claim_read(&claim, "Mitigation: hope", icelake));
}

TEST(a_batch_of_exits_is_one_trip_counted_from_the_last)
{
    boot(IBPB_STATUS, "zen4");
    run_guest();
    run_guest();
    unwind();
    call_ibpb(SYSCALL + 0x20);
    reach_user();
    reach_user();
    assert_int_equal(audit.trips.total.trips, 1);
    assert_int_equal(audit.trips.total.with[FLUSH_IBPB], 1);
    assert_int_equal(audit.trips.total.branches.max, 6);
    assert_int_equal(audit.trips.total.instructions.max, 8 * gap);
    assert_int_equal(check_outcome(check), CHECK_PASSED);

    name_functions();
    assert_int_equal(audit.trips.site_count, 1);
    assert_json_is(audit_function(&audit, audit.trips.sites[0].address), "\"write_ibpb\"");
    assert_json_is(audit_function(&audit, audit.trips.sites[0].caller), "\"syscall\"");
}

TEST(a_payment_on_the_exit_holds_under_either_status)
{
    for (size_t i = 0; i < 2; i++) {
        boot(i == 0 ? IBPB_STATUS : EXIT_STATUS, "zen4");
        run_guest();
        call_ibpb(VMEXIT + 0x20);
        unwind();
        reach_user();
        assert_int_equal(check_outcome(check), CHECK_PASSED);
        assert_false(audit.trips.has_bad_trip);
    }
}

TEST(a_late_payment_breaks_the_promise_of_one_on_the_exit)
{
    boot(EXIT_STATUS, "zen4");
    run_guest();
    unwind();
    call_ibpb(SYSCALL + 0x20);
    reach_user();
    assert_contains(check_objection(check), "no IBPB was issued on the VM exit");
    assert_int_equal(audit.trips.total.missed, 1);
    name_functions();
    assert_json_is(audit_bad_path(&audit), "[\"vmexit\",\"vcpu_run\"]");
}

TEST(the_first_bad_trip_is_kept_without_its_calls_or_retpolines)
{
    boot(IBPB_STATUS, "zen4");
    return_thunks = true;
    run_guest();
    call_ibpb(VMEXIT + 0x20);
    reach_user();

    run_guest();
    call_ibpb(VMEXIT + 0x20); /* undone by the guest's next turn */
    run_guest();
    take(BRANCH_CALL, VMEXIT + 0x30, THUNK + 0x20);
    take(BRANCH_CALL, THUNK + 0x20, THUNK + 0x28);
    go_back(THUNK + 0x2c, HANDLER);
    go_back(HANDLER + 0x10, VMEXIT + 0x30 + CALL_SIZE);
    unwind();
    reach_user();

    run_guest();
    reach_user();
    assert_int_equal(audit.trips.total.trips, 3);
    assert_int_equal(audit.trips.total.missed, 2);
    assert_int_equal(audit.trips.bad_number, 2);
    assert_json_is(audit_bad_path(&audit), "[\"0x1001\",\"0x7000\",\"0x2010\",\"0x3010\"]");
    name_functions();
    assert_json_is(audit_bad_path(&audit), "[\"vmexit\",\"vcpu_run\",\"syscall\"]");
}

TEST(a_clear_is_counted_as_airlocks_own_is)
{
    boot(CLEAR_STATUS, "icelake");
    trip_with_clear(5, 5);
    trip_with_clear(12, 7);
    assert_int_equal(check_outcome(check), CHECK_PASSED);
    assert_int_equal(check->clear_branches.min, 62);
    assert_int_equal(check->clear_branches.max, 194);
    assert_int_equal(audit.trips.sites[0].clear.deepest, 6);
    assert_int_equal(audit.trips.sites[1].clear.deepest, 13);
    assert_int_equal(audit.trips.sites[1].caller, SYSCALL + 0x20 + CALL_SIZE);
}

TEST(a_clear_is_judged_against_the_profile)
{
    boot(CLEAR_STATUS, "alderlake");
    return_thunks = true;
    trip_with_clear(12, 7);
    assert_int_equal(check_outcome(check), CHECK_PASSED);
    return_thunks = false;
    trip_with_clear(5, 5);
    assert_contains(check_objection(check), "took 62 branches, bhb-long needs 194");
}

TEST(a_clear_must_nest_as_well_as_branch)
{
    boot(CLEAR_STATUS, "icelake");
    trip_with_clear(2, 16);
    assert_contains(check_objection(check), "made 3 calls and 3 returns");

    boot(CLEAR_STATUS, "icelake");
    trip_with_clear(1, 100);
    assert_contains(check_objection(check), "did not run");
}

TEST(a_nest_around_a_flat_loop_is_no_clear)
{
    boot(CLEAR_STATUS, "icelake");
    trip_with_clear(6, 17);
    assert_contains(check_objection(check), "did not run");
}

TEST(recursion_that_does_work_is_no_clear)
{
    boot(CLEAR_STATUS, "icelake");
    gap = 9;
    trip_with_clear(12, 7);
    assert_contains(check_objection(check), "did not run");
    assert_int_equal(audit.trips.total.with[FLUSH_CLEAR], 0);
}

TEST(an_rsb_fill_is_no_clear)
{
    boot(CLEAR_STATUS, "icelake");
    run_guest();
    for (unsigned i = 0; i < 100; i++) {
        take(BRANCH_CALL, VMEXIT + 0x10, VMEXIT + 0x16);
        take(BRANCH_CONDITIONAL, VMEXIT + 0x20, VMEXIT + 0x10);
    }
    unwind();
    call_clear(SYSCALL + 0x20, 5, 5);
    reach_user();
    assert_int_equal(check->clear_branches.samples, 1);
    assert_int_equal(check->clear_branches.max, 62);
}

TEST(clears_on_system_calls_are_no_fault_but_each_needs_its_fence)
{
    boot(CLEAR_STATUS, "icelake");
    call_clear(SYSCALL, 5, 5);
    emit((struct event){.kind = EVENT_OPERATION, .operation = OPERATION_LFENCE});
    take(BRANCH_INDIRECT_CALL, SYSCALL + 8, HANDLER);
    trip_with_clear(5, 5);
    assert_int_equal(check->spare_clears, 1);
    assert_int_equal(check_outcome(check), CHECK_PASSED);

    call_clear(SYSCALL, 5, 5);
    take(BRANCH_INDIRECT_CALL, SYSCALL + 8, HANDLER);
    assert_contains(check_objection(check), "no LFENCE");
}
