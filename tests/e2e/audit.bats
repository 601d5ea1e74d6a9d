#!/usr/bin/env bats
# `airlock audit` on Debian's kernel with SVM: as it is, and made to lie.
# shellcheck disable=SC2016 # these variables are jq's

load common
load audit

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    record stock "$AIRLOCK" audit --json --trace stock.trace --html stock.html \
        --timeout "$BOOT_TIMEOUT"

    record lying without_ibpb "$(jq -r '.audit.flushes[0].address' stock.out)" \
        "$AIRLOCK" audit --rounds 12 --expect stock.out --timeout "$BOOT_TIMEOUT"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

@test "the stock kernel holds, with every trip flushed" {
    assert_recorded_status stock 0
    assert_equal "$(jq -r .audit.kernel stock.out)" "$RELEASE"
    assert_json stock.out '.format == 1 and (.audit | .verdict == "holds" and
        .status == "Mitigation: IBPB before exit to userspace" and .first_bad_trip == null and
        (.trips | .count >= 64 and .with_ibpb == .count and .missed == 0 and .with_clear == 0))'
    assert_json stock.out '.checks | all(.outcome == "passed" and .defence == "ibpb")'
}

@test "every way is taken, and the trips are those that the checker counts" {
    assert_json stock.out '[.audit.runs[].name] |
        contains(["port", "mmio", "hlt", "signal", "batch", "switch", "preempt", "target", "history"])'
    assert_json stock.out '[.audit.runs[].count] == [.checks[].flushes] and
        (.audit.runs | all(.count >= 4 and .instructions.min > .taken_branches.min))'
    assert_json stock.out '(.audit.runs[] | select(.name == "batch")) as $run |
        .checks[$run.scenario - 1].vm_exits >= 4 * 9 and $run.count < 4 * 9 / 2'
}

@test "the flush is found in a function of the kernel's" {
    assert_json stock.out '.audit | ([.flushes[].trips] | add) >= .trips.count and
        (.flushes[0] | .flush == "ibpb" and (.function | test("exit_to_user|ibpb")))'
}

@test "user space is reached by an interrupt's return too, and a new VM's first trip is traced" {
    assert_json stock.out '.audit.flushes | any((.caller | test("irqentry_exit")) and .trips >= 4)'
    assert_json stock.out '.checks[.audit.runs[] | select(.name == "hlt").scenario - 1] | .vm_exits > .flushes'
}

@test "target training is blocked on zen4, as it is under Airlock" {
    assert_equal "$(cell stock.out zen4 target ibpb)" blocked
    assert_json stock.out '[.audit.airlock[] | select(.training == "target") | .defence, .verdict]
        == ["ibpb", "blocked"]'
}

@test "the saved trace replays to the same checks and cells, and has its page" {
    run -0 --separate-stderr "$AIRLOCK" replay stock.trace --json
    assert_equal "$(jq -S '{checks, cells}' <<<"$output")" "$(jq -S '{checks, cells}' stock.out)"
    run -0 --separate-stderr timeout 120 chromium --headless --no-sandbox --dump-dom \
        --user-data-dir="$BATS_TEST_TMPDIR" "file://$PWD/stock.html#zen4/target/ibpb"
    assert_contains "$output" "The hypervisor here is Linux $RELEASE"
    assert_contains "$output" '<section id="view-round">'
}

@test "progress is shown" {
    assert_line "$(recorded stock.err)" 'airlock: booting Linux under QEMU'
    assert_line "$(recorded stock.err)" 'airlock: tracing Linux, run 2 of [0-9]+'
}

@test "a kernel that skips its IBPB and keeps its status does not hold" {
    assert_recorded_status lying 1
    assert_line "$(recorded lying.out)" 'Status +Mitigation: IBPB before exit to userspace'
    assert_line "$(recorded lying.out)" ' +target training +steered +[a-z]+'
    assert_line "$(flowed lying.out)" '.*Verdict does-not-hold: ([0-9]+) of \1 trips .*'
    assert_contains "$(recorded lying.err)" does-not-hold
}

@test "its first bad trip is shown as a path of functions" {
    assert_line "$(flowed lying.out)" '.*In trip 1 of the run "port", .* no IBPB was issued.*'
    assert_line "$(flowed lying.out)" \
        '.* guest > __svm_vcpu_run > .*kvm_vcpu_ioctl > .*do_syscall_64 > entry_SYSCALL_64\w* '
}
