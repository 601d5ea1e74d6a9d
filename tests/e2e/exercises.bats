#!/usr/bin/env bats
# Each exercise's starting point fails, with a hint, and its solution passes.
# shellcheck disable=SC2154 # bats sets $output

load common
load mutant

setup_file() {
    make_clone
}

check() {
    in_clone make check N="$1"
}

# exercise_works NUMBER COMPLAINT
exercise_works() {
    in_clone make exercise N="$1"
    run -2 check "$1"
    assert_line "$output" '  ok    it builds'
    assert_line "$output" "  FAIL  $2"
    assert_line "$output" 'Hint: [A-Z].*'

    in_clone make -s solution N="$1" | patch -p1 -d "$CLONE/scratch/$1"
    run -0 check "$1"
    assert_line "$output" 'Passed\..*'
    assert_lacks "$output" warning:
}

slow() {
    ((${AIRLOCK_SLOW_TESTS:-0} >= 1)) || skip 'too slow without AIRLOCK_SLOW_TESTS=1'
}

@test "exercise 1" {
    slow
    exercise_works 1 'the guest reads back what it should'
}

@test "exercise 2" {
    exercise_works 2 'observed: every collected exit .*'
}

@test "exercise 3" {
    exercise_works 3 'modelled: IBPB stops target training on zen4'
}

@test "exercise 4" {
    exercise_works 4 'observed: the short clear has its branches, calls and returns'
}

@test "exercise 5" {
    slow
    exercise_works 5 'modelled: no shorter clear does'
}

@test "exercise 6" {
    slow
    exercise_works 6 'observed: 512 words take at most 2 trips to ring 3'
}

@test "exercise 7" {
    slow
    exercise_works 7 'observed: with ibrs_off, each sleep begins with SPEC_CTRL at 0'
}

@test "exercise 8, whose first half alone is not enough" {
    slow
    exercise_works 8 'observed: each entry from the guest calls the firmware'
    edit "$CLONE/scratch/8/boot" '/msr +sctlr_el3, x[0-9]/d'
    run -2 check 8
    assert_line "$output" '  ok    observed: each entry from the guest calls the firmware'
    assert_line "$output" '  FAIL  observed: each call turns the MMU off and on again'
}

@test "every exercise has a lesson, a test above, and a solution that differs from its start" {
    local file number
    for file in "$ROOT"/docs/course/exercises/[0-9]*.bash; do
        number=${file##*/} number=${number%%-*}
        assert_contains "$(cat "$ROOT/docs/course/$number"-*.md)" "make check N=$number"
        assert_contains "$(<"$BATS_TEST_FILENAME")" "exercise_works $number "
        assert_contains "$(in_clone make -s solution N="$number")" $'\n@@ '
    done
}

@test "setting up again leaves the student's work, and neither touches the real code" {
    local mine="$BATS_TEST_TMPDIR/my work"
    in_clone make exercise N=3 SCRATCH="$mine"
    echo '; mine' >>"$mine/3/hv/x86/ibpb.asm"
    run -0 in_clone make exercise N=3 SCRATCH="$mine"
    assert_contains "$output" 'stays as it is'
    assert_equal "$(tail -n 1 "$mine/3/hv/x86/ibpb.asm")" '; mine'
    diff -r "$ROOT/hv" "$CLONE/hv"

    echo 'no such instruction' >>"$mine/3/hv/x86/ibpb.asm"
    run -2 in_clone make check N=3 SCRATCH="$mine"
    assert_line "$output" '  FAIL  it builds'
    assert_line "$output" ' +hv/x86/ibpb.asm:[0-9]+: error: .*'
}

@test "a missing or unknown number lists the exercises" {
    local number
    for number in '' 99 '../3' '*'; do
        run -2 in_clone make exercise N="$number"
        assert_line "$output" '  N=3  Write the barrier'
    done
}

@test "a check before the setup says what to run" {
    run -2 in_clone make check N=4 SCRATCH="$BATS_TEST_TMPDIR"
    assert_contains "$output" 'make exercise N=4'
}

@test "if the real code has lost a line that the setup needs, it says so and leaves nothing" {
    cd "$CLONE"
    edit hv 's/^clear_bhb_end:/elsewhere:/'
    run in_clone env N=4 SCRATCH="$BATS_TEST_TMPDIR/copies" docs/course/exercises/course.sh exercise
    restore
    assert_equal "$status" 2
    assert_contains "$output" 'no line of hv/x86/bhb.asm matches'
    assert_equal "$(ls -A "$BATS_TEST_TMPDIR/copies")" ''
}
