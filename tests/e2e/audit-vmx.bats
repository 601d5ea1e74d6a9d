#!/usr/bin/env bats
# `airlock audit` on Debian's kernel with VMX, where Linux also runs a BHB clear of its own.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    record vmx "$AIRLOCK" audit --profile icelake --rounds 2 --json --trace vmx.trace \
        --timeout "$BOOT_TIMEOUT"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# replay_claiming DEFENCE: the kernel's trace, as if its status had promised a clear.
replay_claiming() {
    sed "/ scenario /{s/defence=ibpb/defence=$1/; s/claims-ibpb/claims-clear/}" vmx.trace |
        "$AIRLOCK" replay - --json
}

@test "an Intel profile is audited with VMX, and the kernel holds" {
    assert_recorded_status vmx 0
    assert_json vmx.out '.audit | .engine == "bochs" and .verdict == "holds" and
        (.runs | length >= 8 and all(.count > 0 and .with_ibpb == .count))'
}

@test "the kernel's own clear is found by its shape, on every trip" {
    assert_json vmx.out '.audit | .trips.with_clear == .trips.count and
        ([.flushes[] | select(.flush == "bhb-clear") | .function, .nesting, .enough] | unique) ==
        [true, 6, "clear_bhb_loop"]'
    assert_json vmx.out '.checks | all(.clear_branches | .min == .max and .min >= 62 and .min < 70)'
}

@test "that clear would keep a promise of the short one" {
    replay_claiming bhb-short >short.json
    assert_json short.json '.checks | all(.outcome == "passed" and .flushes > 0)'
}

@test "and would break a promise of the long one" {
    run -1 --separate-stderr replay_claiming bhb-long
    assert_json <(echo "$output") '.checks | all(.flushes == 0 and
        (.objection | test("took 6. branches, bhb-long needs 194")))'
}
