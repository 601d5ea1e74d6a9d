#!/usr/bin/env bats
# airlock demo smt. One run gives the screen, and its trace all the rest.
# shellcheck disable=SC2016 # the dollars are jq's and awk's

load common

TRACE=$BATS_FILE_TMPDIR/trace
REPORT=$BATS_FILE_TMPDIR/replay.out

setup_file() {
    record demo "$AIRLOCK" demo smt --trace "$TRACE" </dev/null
    record replay "$AIRLOCK" replay "$TRACE" --json
}

# row REPORT PROFILE STIBP: its verdicts, for none, both clears and IBPB.
row() {
    jq -r --arg profile "$2" --argjson stibp "$3" \
        '[.cells[] | select(.profile == $profile and .stibp == $stibp).verdict] | join(" ")' "$1"
}

# replay_edited SED_EXPRESSION: the trace, changed, on skylake.
replay_edited() {
    sed -E "$1" "$TRACE" >"$BATS_TEST_TMPDIR/trace"
    record edited "$AIRLOCK" replay "$BATS_TEST_TMPDIR/trace" --profile skylake --json
}

@test "where siblings share targets no flush helps, and STIBP does" {
    assert_recorded_status demo 0
    assert_recorded_status replay 0
    assert_equal "$(row "$REPORT" skylake false)" 'steered steered steered steered'
    assert_equal "$(row "$REPORT" skylake true)" 'blocked blocked blocked blocked'
    assert_json "$REPORT" '.checks | length == 8 and all(.passed and (.defence == "none" or .flushes >= 64))'
}

@test "where they share nothing it is blocked, unless a profile file says otherwise" {
    assert_equal "$(row "$REPORT" zen4 false)" 'blocked blocked blocked blocked'
    echo format=1 base=zen4 siblings=targets >"$BATS_TEST_TMPDIR/zen1"
    record zen1 "$AIRLOCK" replay "$TRACE" --profile "$BATS_TEST_TMPDIR/zen1" --json
    assert_equal "$(row "$BATS_FILE_TMPDIR/zen1.out" custom false)" 'steered steered steered steered'
}

@test "only the second CPU trains, and only the first runs the victim" {
    assert_equal "$(awk '$3 == "experiment" { branch = substr($5, 8) }
        $3 == "mode" { mode[$1] = $4 }
        $3 == "ijump" && $4 == branch { print $1, mode[$1] }' "$TRACE" | sort -u | xargs)" \
        '0 host-user 1 guest-user'
}

@test "the model goes by the writes to SPEC_CTRL, and the checker objects to a missing STIBP" {
    replay_edited 's/wrmsr 48 2$/wrmsr 48 0/'
    assert_equal "$(row "$BATS_FILE_TMPDIR/edited.out" skylake true)" 'steered steered steered steered'
    assert_recorded_status edited 1
    assert_contains "$(recorded edited.err)" 'with STIBP dropped'
}

@test "without the topology there is no verdict" {
    replay_edited 's/ threads=2//'
    assert_json "$BATS_FILE_TMPDIR/edited.out" '.cells | length == 8 and all(.cause | test("sibling"))'
}

@test "the screen has the rows and Linux's warning, and fits" {
    assert_line "$(recorded demo.out)" 'skylake +targets +off +(STEERED\*? +){4}'
    assert_line "$(recorded demo.out)" 'skylake +VMSCAPE: SMT on, STIBP is required for full protection\.'
    assert_line "$(recorded demo.out)" 'zen4 +STIBP is always on\.'
    assert_equal "$(recorded demo.out | awk 'length > 80')" ''
}

@test "what it cannot do is refused with the reason" {
    run -2 "$AIRLOCK" demo smt --engine qemu
    assert_contains "$output" 'needs the bochs engine'
    run -2 "$AIRLOCK" demo smt --profile cortex-a76
    assert_contains "$output" 'is for x86'
    run -2 "$AIRLOCK" demo smt --append spectre_v2_user=on
    assert_contains "$output" 'sets spectre_v2= and spectre_v2_user= itself'
    run -2 "$AIRLOCK" demo smt --native
    assert_contains "$output" 'demo smt takes only --append, '
}
