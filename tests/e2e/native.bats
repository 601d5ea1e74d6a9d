#!/usr/bin/env bats
# `airlock demo --native`. Its figures depend on the CPU and its load, so these tests check only
# that the report is complete and agrees with itself.
# shellcheck disable=SC2016  # the $names in single quotes are jq's

load common

setup_file() {
    timeout 120 "$AIRLOCK" demo --native >"$BATS_FILE_TMPDIR/text"
    timeout 120 "$AIRLOCK" demo --native --json >"$BATS_FILE_TMPDIR/json"
}

json_says() {
    assert_json "$BATS_FILE_TMPDIR/json" "$1"
}

@test "native: the text names the CPU, and says that no boundary is crossed" {
    grep -q '^No privilege boundary is crossed' "$BATS_FILE_TMPDIR/text"
    grep -Eq '^CPU: .*family 0x[0-9a-f]+ model 0x[0-9a-f]+$' "$BATS_FILE_TMPDIR/text"
    json_says '.native.crosses_privilege_boundary == false and (.native.cpu | length > 0)'
}

@test "native: the table has both trainings, no IBPB, and fits the screen" {
    [ "$(grep -Ec '^(target|history) .* not run$' "$BATS_FILE_TMPDIR/text")" -eq 2 ]
    [ "$(wc -L <"$BATS_FILE_TMPDIR/text")" -le 80 ]
}

@test "native: each training meets each unprivileged defence, beside a control" {
    json_says '[.cells[] | "\(.training) \(.defence)"] == [
        "target none", "target bhb-short", "target bhb-long",
        "history none", "history bhb-short", "history bhb-long"]'
    json_says '.format == 1 and .control.rounds > 0'
    json_says '.control.rounds as $rounds |
        all(.cells[]; .profile == "this-cpu" and .engine == "native" and .rounds == $rounds)'
}

@test "native: every verdict agrees with its figures" {
    json_says 'all(.cells[]; (.verdict == "inconclusive") == (.cause != null))'
    json_says 'all(.cells[]; .verdict != "steered" or .interval[0] > 0)'
    json_says 'all(.cells[]; .advantage == null or
        (.interval[0] <= .advantage and .advantage <= .interval[1]))'
    json_says 'all(.cells[]; (.evidence == "measured") == (.cycles != null))'
}

@test "native: blocked needs a steered undefended run and a clean control" {
    json_says '[.cells[] | select(.defence == "none" and .verdict == "steered") | .training] as $ok |
        .control.cause as $fault |
        all(.cells[]; .verdict != "blocked" or ($fault == null and (.training | IN($ok[]))))'
}

@test "native: the report keeps the keys of the release" {
    assert_released_keys "$BATS_FILE_TMPDIR/json" native
}
