#!/usr/bin/env bats
# However a run ends, it leaves no emulator and no litter.
# shellcheck disable=SC2154 # interrupted.bash sets $lab

load common
load interrupted

start() {
    start_lab "$@" --engine "$ENGINE" --trace results/trace
}

start_spinning() {
    start run "$GUESTS/endings.elf" --cmdline end=spin "$@"
}

guest_has_run() {
    grep -qs ' mode guest-kernel$' results/*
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
