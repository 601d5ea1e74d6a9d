#!/usr/bin/env bats
# A short run of each fuzzer, from its seeds alone and with a fixed sequence of random numbers.

load common

# fuzz NAME RUNS
fuzz() {
    local fuzzers=$BUILT/tests/fuzz
    mkdir "$BATS_TEST_TMPDIR/corpus"
    cd "$BATS_TEST_TMPDIR" || return
    "$fuzzers/$1" -seed=1 -runs="$2" -max_len=4096 corpus "$fuzzers/seeds/$1" >log 2>&1 ||
        fail "$(tail -n 60 log)" || return
    assert_contains "$(tail -n 1 log)" "Done $2 runs"
}

@test "options, airlock.cfg, profiles and CPUID dumps" {
    fuzz text 2000
}

@test "ELF, Multiboot and the Linux header" {
    fuzz image 50000
}

@test "instructions, devices and virtqueues" {
    fuzz exits 2000
}

@test "traces, and what the emulators print" {
    fuzz trace 4000
}
