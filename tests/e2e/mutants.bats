#!/usr/bin/env bats
# The demo can fail: a hypervisor with a broken defence gets a different verdict.

load common
load mutant

# demo_of_mutant NAME PLACE SED_EXPRESSION...
demo_of_mutant() {
    mutate "${@:2}"
    record "$1" build/airlock demo --engine qemu --profile alderlake --json </dev/null
}

setup_file() {
    copy_source
    demo_of_mutant no-flush hv '/^to_ring3:/,/iretq/ { /call +clear_bhb/d }' \
        '/^to_ring3:/,/iretq/ { /call +write_ibpb/d }'
    demo_of_mutant short-loop lib/policy \
        '/"bhb-long"/ s/(bhb_outer =) [0-9]+, (.bhb_inner =) [0-9]+/\1 5, \2 5/'
}

history_verdict() {
    cell "$BATS_FILE_TMPDIR/$1.out" alderlake history "$2"
}

objected_defences() {
    recorded "$1.out" | jq -r '[.checks[] | select(.passed | not).defence] | unique | join(" ")'
}

@test "without the flush, history training steers under every defence" {
    assert_equal "$(history_verdict no-flush bhb-long)" steered
    assert_equal "$(history_verdict no-flush ibpb)" steered
}

@test "without the flush, the checker objects to every defence" {
    assert_equal "$(objected_defences no-flush)" 'bhb-long bhb-short ibpb'
    assert_json "$BATS_FILE_TMPDIR/no-flush.out" '.checks | all(.flushes == 0)'
}

@test "without the flush, the demo fails" {
    assert_recorded_status no-flush 1
    assert_contains "$(recorded no-flush.err)" 'the checker objects'
}

@test "with the short counts, history training steers through the long clear, but not IBPB" {
    assert_equal "$(history_verdict short-loop bhb-long)" steered
    assert_equal "$(history_verdict short-loop ibpb)" blocked
}

@test "with the short counts, the checker counts 62 branches and objects to the long clear alone" {
    assert_equal "$(objected_defences short-loop)" bhb-long
    assert_json "$BATS_FILE_TMPDIR/short-loop.out" \
        '[.checks[] | select(.defence == "bhb-long").clear_branches.max] | unique == [62]'
}

@test "with the short counts, the demo fails" {
    assert_recorded_status short-loop 1
    assert_contains "$(recorded short-loop.err)" 'the checker objects'
}
