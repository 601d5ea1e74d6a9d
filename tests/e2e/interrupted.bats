#!/usr/bin/env bats
# However a run ends, it leaves no emulator and no litter.

load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir scratch results
    echo 'an earlier trace' >results/trace
    lab='' emulator=''
}

teardown() {
    local process
    for process in $lab $emulator; do
        is_gone "$process" || kill -KILL "$process"
    done
}

# An orphan may stay a zombie where the first process reaps none, as in many containers.
is_gone() {
    [[ $(ps -o stat= -p "$1") =~ ^(Z|$) ]]
}

# wait_until SECONDS COMMAND...
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "still not true after $1 s: ${*:2}" "$(<log)" || return
        sleep 0.05
    done
}

# By its arguments, since the lab first runs Bochs just to learn its version.
find_emulator() {
    emulator=$(pgrep -d ' ' -P "$lab" -f 'bochsrc|qemu.* -accel')
}

# A shell's background job ignores SIGINT, unlike the command that a user interrupts.
start() {
    TMPDIR=$PWD/scratch env --default-signal=INT "$AIRLOCK" "$@" --engine "$ENGINE" \
        --trace results/trace </dev/null >log 2>&1 3>&- &
    lab=$!
    wait_until 60 find_emulator
    [[ -n $(ls -A scratch) ]] || fail 'the scratch folder is not where this test looks for it'
}

start_spinning() {
    start run "$GUESTS/endings.elf" --cmdline end=spin "$@"
}

guest_has_run() {
    grep -qs ' mode guest-kernel$' results/*
}

signal_emulator() {
    # shellcheck disable=SC2086 # there may be several
    kill "-$1" $emulator
}

assert_ends_with() {
    local status=0 process
    wait_until 30 is_gone "$lab"
    wait "$lab" || status=$?
    lab=''
    for process in $emulator; do
        wait_until 10 is_gone "$process"
    done
    emulator=''
    assert_equal "$status" "$1" || fail "$(<log)"
}

assert_no_litter() {
    assert_equal "$(ls -A scratch)" ''
    assert_equal "$(ls -A results)" trace
}

assert_nothing_changed() {
    assert_no_litter
    assert_equal "$(<results/trace)" 'an earlier trace'
}

@test "Ctrl-C during the boot" {
    start_spinning
    kill -INT "$lab"
    assert_ends_with 130
    assert_nothing_changed
}

@test "Ctrl-C while a guest is being traced" {
    start_spinning
    wait_until "$BOOT_TIMEOUT" guest_has_run
    kill -INT "$lab"
    assert_ends_with 130
    assert_nothing_changed
}

@test "Ctrl-C during the demo" {
    start demo
    kill -INT "$lab"
    assert_ends_with 130
    assert_nothing_changed
}

@test "SIGTERM" {
    start_spinning
    kill -TERM "$lab"
    assert_ends_with 143
    assert_nothing_changed
}

@test "SIGKILL, which allows no tidying, still ends the emulator and spares the earlier trace" {
    start_spinning
    # Stopped, it cannot end merely because nobody reads its output.
    signal_emulator STOP
    kill -KILL "$lab"
    assert_ends_with 137
    assert_equal "$(<results/trace)" 'an earlier trace'
}

@test "an emulator that is killed during the boot" {
    start_spinning
    signal_emulator KILL
    assert_ends_with 125
    assert_contains "$(<log)" "the $ENGINE engine ended early (signal 9)"
    assert_nothing_changed
}

@test "an emulator that is killed during the demo" {
    start demo
    signal_emulator KILL
    assert_ends_with 1
    assert_contains "$(<log)" 'engine ended early (signal 9)'
    assert_nothing_changed
}

@test "an emulator that is killed under a running guest leaves a trace that reads as cut off" {
    start_spinning
    wait_until "$BOOT_TIMEOUT" guest_has_run
    signal_emulator KILL
    assert_ends_with 125
    assert_no_litter
    run -1 "$AIRLOCK" replay results/trace
    assert_contains "$output" 'cut off'
}

@test "a time-out of an emulator that hangs" {
    start_spinning --timeout 3
    signal_emulator STOP
    assert_ends_with 124
    assert_contains "$(<log)" 'timed out after 3 s, before the guest had started'
    assert_nothing_changed
}

@test "a time-out of the demo" {
    start demo --timeout 3
    signal_emulator STOP
    assert_ends_with 1
    assert_contains "$(<log)" 'timed out after 3 s'
    assert_nothing_changed
}
