#!/usr/bin/env bats
# The demo can fail: a broken defence, attacker or profile gets a different verdict.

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
    demo_of_mutant idle-attacker guest/attacker '/plan->alias\(&plan->markers\[bit\]\)/ s/.*/(void)bit;/'
    demo_of_mutant no-rounds guest/attacker 's/left = plan->rounds; left > 0/left = plan->rounds; left > 64/'
    demo_of_mutant shallow lib/policy 's/(\.predictor\.depth =) 194/\1 29/'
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

@test "an attacker that trains nothing gets no verdict, and the demo fails" {
    assert_json "$BATS_FILE_TMPDIR/idle-attacker.out" '[.cells[] | select(.training != "history")] |
        length == 8 and all(.verdict == "inconclusive" and (.cause | test("nothing was trained")))'
    assert_recorded_status idle-attacker 1
    assert_contains "$(recorded idle-attacker.err)" 'proves nothing'
}

@test "an attacker that runs no round fails the demo" {
    assert_recorded_status no-rounds 1
    assert_contains "$(recorded no-rounds.err)" 'ran 0 of its 64 rounds'
}

@test "a cell that contradicts its source fails the demo, although the checker is content" {
    assert_equal "$(objected_defences shallow)" ''
    assert_recorded_status shallow 1
    assert_contains "$(recorded shallow.err)" \
        'alderlake, history training, bhb-short is blocked, which contradicts its source'
}
