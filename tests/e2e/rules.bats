#!/usr/bin/env bats
# Legacy IBRS, idle and changes of guest, as real traces of two CPUs show them.

load common
load batch
load rules

setup_file() {
    rule_scenarios
    boot_scenarios --trace "$TRACE" </dev/null
    record replay "$AIRLOCK" replay --json "$TRACE"
}

# story NAME CPU: its modes, its sleeps and its writes to SPEC_CTRL.
story() {
    awk -v wanted="$(number_of "$1")" -v cpu="$2" '
        $3 == "scenario"                { number++ }
        number != wanted || $1 != cpu   { next }
        $3 == "mode" || $4 == "sleep"   { printf "%s ", $4 }
        $3 == "wrmsr" && $4 == 48       { printf "%s ", $5 }' "$TRACE"
}

@test "the checker passes every scenario" {
    assert_recorded_status boot 0
    assert_recorded_status replay 0
}

@test "each CPU pays its own flushes" {
    assert_equal "$(observed replay two-cpus '"\(.ring3_entries_after_guest) \(.flushes)"')" '8 8'
}

@test "two guests take turns on one CPU, with an IBPB at each change" {
    (($(observed replay one-cpu .guest_changes) >= 2))
    assert_contains "$(grep ' scenario ' "$TRACE" | sed -n "$(number_of one-cpu)p")" guest-barrier=1
}

@test "legacy IBRS is written on every entry to ring 0, and dropped on every way out" {
    local story
    story=$(story sleeper 0)
    assert_contains "$story" '0 host-user host-kernel 1 0 guest-kernel host-kernel 1 '
    assert_equal "$(grep -oE '(user|guest-kernel) host-kernel [^1]|[^0] (host-user|guest)' <<<"$story")" ''
}

@test "IBRS is dropped for a sleep, and is back first thing after it" {
    local name
    for name in sleeper halter; do
        assert_contains "$(story $name 0)" ' 0 sleep 1 '
        assert_equal "$(story $name 0 | grep -oE 'sleep [^1]')" ''
    done
}

@test "with its sibling offline, a CPU writes nothing to sleep" {
    assert_contains "$(story lonely 0)" 'host-kernel 1 sleep '
    assert_lacks "$(story lonely 0)" '0 sleep'
    assert_contains "$(story lonely 1)" '0 sleep'
}
