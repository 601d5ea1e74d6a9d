#!/usr/bin/env bats
# airlock demo idle.

load common

REPORT=$BATS_FILE_TMPDIR/demo.out

setup_file() {
    record demo "$AIRLOCK" demo idle --json --trace "$BATS_FILE_TMPDIR/trace" </dev/null
}

# assert_row OPTIONS SIBLING FILTER
assert_row() {
    assert_json "$REPORT" "[.settings[] | select(.options == \"$1\" and .sibling == \"$2\")] |
        length == 1 and all(.evidence == \"observed\" and $3)" || fail "$(jq -c '.settings[]' "$REPORT")"
}

@test "the demo ends well, and its trace replays" {
    assert_recorded_status demo 0
    run -0 "$AIRLOCK" replay "$BATS_FILE_TMPDIR/trace"
}

@test "in a shallow state the sibling holds IBRS nearly all the time" {
    assert_row spectre_v2=ibrs 'short sleeps' '.ibrs_share > 0.8 and .added_instructions == 0'
    assert_row 'spectre_v2=ibrs intel_idle.max_cstate=1' 'long sleeps' '.ibrs_share > 0.8'
}

@test "where it drops IBRS it hardly holds it, and a wake-up is longer" {
    local dropped='.ibrs_share > 0 and .ibrs_share < 0.2 and .added_instructions > 0'
    assert_row spectre_v2=ibrs 'long sleeps' "$dropped"
    assert_row 'spectre_v2=ibrs intel_idle.ibrs_off' 'short sleeps' "$dropped"
    assert_row 'spectre_v2=ibrs intel_idle.max_cstate=0' 'short sleeps' "$dropped"
}

@test "offline or with spectre_v2=off it never holds it, and eIBRS stays on" {
    assert_row spectre_v2=ibrs offline '.ibrs_share == 0 and .wake_ups == 0'
    assert_row spectre_v2=off 'short sleeps' '.ibrs_share == 0 and .wake_ups > 0'
    assert_row spectre_v2=eibrs 'long sleeps' '.ibrs_share > 0.9 and .added_instructions == null'
}

@test "the throughput is cited, not measured" {
    assert_json "$REPORT" '.throughput | .evidence == "cited" and (.source | contains("Long"))'
}

@test "another engine, demo or setting is refused with the reason" {
    run -2 "$AIRLOCK" demo idle --engine qemu
    assert_contains "$output" 'needs the bochs engine'
    run -2 "$AIRLOCK" demo busy
    assert_contains "$output" '"busy"'
    run -2 "$AIRLOCK" demo idle --append spectre_v2=off
    assert_contains "$output" 'sets spectre_v2= itself'
}

@test "the report keeps the keys of the release" {
    assert_released_keys "$REPORT" idle
}
