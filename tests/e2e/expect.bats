#!/usr/bin/env bats
# --expect, on made-up traces and on reports that the first release wrote.
# shellcheck disable=SC2154 # bats sets $stderr

load common

STORED=$ROOT/tests/released/stored

# made_up NAME DEFENCE EVENT: target training on zen4, with that event on the way to ring 3.
made_up() {
    local round
    printf '%s\n' 'airlock-trace 1' 'engine made-up' "0 0 scenario defence=$2 profile=zen4" \
        '0 0 experiment training=target branch=400000 t0=500000 t1=600000' >"$1"
    for round in {1..64}; do
        printf '0 1 %s\n' 'mode guest-user' "ijump 400000 2 $((5 + round % 2))00000" 'mode host-kernel' \
            "$3" 'mode host-user' 'ijump 400000 2 700000' "round $((round % 2))"
    done >>"$1"
    echo "end $((2 + 64 * 7))" >>"$1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    made_up flushed none 'wrmsr 49 1'
    made_up open none 'op lfence'
    "$AIRLOCK" replay flushed --json >saved.json
}

# expecting STATUS TRACE FILE MESSAGE
expecting() {
    run "-$1" --separate-stderr "$AIRLOCK" replay "$2" --expect "$3"
    assert_contains "$stderr" "$4"
}

@test "the same verdicts pass, and a change fails with its name" {
    expecting 0 flushed saved.json '2 verdicts are the same, 0 changed'
    expecting 1 open saved.json 'modelled zen4, target training, none was blocked, and is steered'
    assert_contains "$output" 'target training: steered'
}

@test "a run that is gone fails, and one that the file leaves out does not" {
    made_up other ibpb 'wrmsr 49 1'
    expecting 1 other saved.json 'none was blocked, and is missing'
    jq 'del(.cells)' saved.json >trimmed.json
    expecting 0 open trimmed.json '1 verdicts are the same, 0 changed, and 1 are not in the file'
}

@test "a cell that is kept alone still names its own counts" {
    made_up other 'none counts=3,3' 'wrmsr 49 1'
    "$AIRLOCK" replay other --json | jq 'del(.checks)' >trimmed.json
    expecting 0 other trimmed.json '1 verdicts are the same'
    expecting 1 flushed trimmed.json 'none at 3,3 was blocked, and is missing'
}

@test "a check that fails is not excused by being expected" {
    made_up missed ibpb 'op lfence'
    "$AIRLOCK" replay missed --json >missed.json 2>/dev/null || :
    expecting 1 missed missed.json '0 changed'
    made_up kept ibpb 'wrmsr 49 1'
    expecting 1 kept missed.json 'the check of ibpb on zen4 was not passed, and is passed'
}

@test "the first release's reports serve" {
    expecting 0 "$STORED/x86.trace" "$STORED/x86.json" ' 0 changed'
    expecting 0 "$STORED/arm64.trace" "$STORED/arm64.json" ' 0 changed'
}

@test "a report means the same however it was saved" {
    local file
    sed 's/$/\r/' saved.json | iconv -f UTF-8 -t UTF-16 >utf16.json
    { printf '\xef\xbb\xbf' && jq -cS . saved.json; } >bom.json
    for file in utf16.json bom.json; do
        expecting 0 flushed "$file" '2 verdicts are the same'
        expecting 1 open "$file" '1 changed'
    done
}

@test "a file that is no report is refused with the cause, and the demo boots nothing for it" {
    local text cause
    while IFS='|' read -r text cause; do
        printf %s "$text" >bad.json
        expecting 2 flushed bad.json "bad.json$cause"
    done <<'END'
| is empty
Scenario 1|, line 1: this is no report
{"cells": []}| lacks "format"
{"format": 2}| has format 2
{"format": 1, "cells": {}}| must have "cells" and "checks" as lists
{"format": 1, "cells": []}| holds no verdict
{"format": 1, "cells": [{"profile": "zen4"}]}| gives no verdict for modelled zen4
END
    run -2 "$AIRLOCK" demo --expect bad.json
    assert_lacks "$output" booting
}

@test "the demo compares too, and a run that compared nothing has not passed" {
    echo '{"format": 1, "cells": [{"evidence": "measured", "profile": "this-cpu",
        "training": "history", "defence": "none", "verdict": "inconclusive"}]}' >noisy.json
    run -1 --separate-stderr "$AIRLOCK" demo --native --expect noisy.json
    assert_contains "$stderr" 'not compared: measured this-cpu, history training, none'
}
