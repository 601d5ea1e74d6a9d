#!/usr/bin/env bats
# The Spin model of the pending flag and the copy of SPEC_CTRL.

load common

# verify [-DBUG]: searches every state.
verify() {
    cd "$BATS_TEST_TMPDIR" || return
    spin "$@" -a "$ROOT/tests/model/airlock.pml" &&
        "${CC:-cc}" -w -DSAFETY -o pan pan.c &&
        timeout "$BOOT_TIMEOUT" ./pan -m1000000
}

# assert_found BUG ASSERTION
assert_found() {
    run verify "-D$1"
    assert_line "$output" "pan:1: assertion violated .*$2.*"
}

@test "no state has ring 3 owed a flush, a return without IBRS, or a stale copy" {
    run -0 verify
    assert_line "$output" 'State-vector .* errors: 0'
    assert_equal "$(grep -c ', state [0-9]*, ' <<<"$output")" 1 # all is reached but the end
    assert_lacks "$output" 'too small'
    assert_lacks "$output" 'not completed'
}

@test "it finds one flag for both CPUs" {
    assert_found BUG_ONE_FLAG trained
}

@test "it finds a flag that is not set again after another thread's turn" {
    assert_found BUG_FLAG_SET_ONCE trained
}

@test "it finds a copy that is written after the MSR" {
    assert_found BUG_COPY_LAST copy
}

@test "it finds an NMI, an exit and a sleep that leave ring 0 without IBRS" {
    assert_found BUG_NMI_WITHOUT_IBRS shielded
    assert_found BUG_EXIT_TRUSTS_COPY shielded
    assert_found BUG_IDLE_FORGETS shielded
}
