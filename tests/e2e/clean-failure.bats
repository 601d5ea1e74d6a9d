#!/usr/bin/env bats
# A full disk, two runs at once, and the engines and flags that interrupted.bats leaves out.
# shellcheck disable=SC2154 # interrupted.bash sets $lab

load common
load interrupted

# with_room KIB ARGUMENT...: no file can grow past that size, as if the disk were full by then.
with_room() {
    (ulimit -f "$1" && TMPDIR=$PWD/scratch exec "$AIRLOCK" "${@:2}" </dev/null)
}

@test "Ctrl-C on the arm64 and nested engines" {
    local engine
    for engine in qemu-arm nested-svm; do
        start_lab run hello --engine "$engine"
        kill -INT "$lab"
        assert_ends_with 130
        assert_nothing_changed
    done
}

@test "an emulator that is killed on the arm64 and nested engines, or under --gdb" {
    local flag
    for flag in --engine={qemu-arm,nested-vmx} --gdb; do
        start_lab run hello "$flag"
        signal_emulator KILL
        assert_ends_with 125
        assert_contains "$(<log)" 'engine ended early (signal 9)'
        assert_nothing_changed
    done
}

@test "Ctrl-C under --gdb, and in a demo that is to write a trace and a page" {
    local arguments
    for arguments in 'run hello --gdb' 'demo --trace results/trace --html results/page'; do
        # shellcheck disable=SC2086 # several words
        start_lab $arguments
        kill -INT "$lab"
        assert_ends_with 130
        assert_nothing_changed
    done
}

@test "no room for the machine's files, on any engine" {
    local engine
    for engine in qemu bochs qemu-arm nested-svm nested-vmx; do
        run -2 with_room 1024 run hello --engine "$engine"
        assert_line "$output" 'airlock: cannot write .*/scratch/.*: File too large'
        assert_nothing_changed
    done
}

@test "no room for the boot disk" {
    run -2 with_room 8192 run hello --engine qemu --trace results/trace
    assert_contains "$output" 'File too large'
    assert_nothing_changed
}

@test "no room for the page" {
    printf '%s\n' 'airlock-trace 1' 'engine qemu' '0 0 scenario defence=none' 'end 1' >saved
    run -2 with_room 8 replay saved --html results/trace
    assert_line "$output" 'airlock: cannot write .*results/trace: File too large'
    assert_nothing_changed

    run -2 "$AIRLOCK" replay saved --html /dev/full
    assert_contains "$output" 'No space left on device'
}

@test "no room for the trace of a guest that is running" {
    TMPDIR=$PWD/scratch run -2 "$AIRLOCK" run attacker --engine qemu-arm --trace /dev/full \
        --timeout "$BOOT_TIMEOUT" </dev/null
    assert_contains "$output" 'cannot write the trace: No space left on device'
    assert_nothing_changed
}

@test "two runs at once share their folders, a disk and the name of their trace" {
    local name status=0
    echo 'a disk' >'./-my "disk", 1'
    for name in one two; do
        TMPDIR=$PWD/scratch "$AIRLOCK" run "$GUESTS/bzimage.bin" --engine qemu --mem 2 \
            --timeout "$BOOT_TIMEOUT" --disk '-my "disk", 1' --cmdline "$name" \
            --trace results/trace </dev/null >"$name.out" 2>>log 3>&- &
        lab+=" $!"
    done
    for name in $lab; do
        wait "$name" || status=$?
    done
    lab=''

    assert_equal "$status" 0 || fail "$(<log)"
    assert_equal "$(<one.out) $(<two.out)" 'one two'
    assert_no_litter
    assert_equal "$(grep -c ' scenario ' results/trace)" 1
    assert_line "$(tail -n 1 results/trace)" 'end [0-9]+'
}
