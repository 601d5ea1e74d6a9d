#!/usr/bin/env bats
# The flush rule under interruption: an NMI, and a timer, at every instruction boundary of a trip.

load common
load batch
load spy

TRACE=$BATS_FILE_TMPDIR/trace
REPORT=$BATS_FILE_TMPDIR/replay.out

# sweep NAME TRIPS BOOT_OPTION...: there must be more trips than one has instructions.
sweep() {
    scenario "$1" "guest=$GUESTS/exits.elf" mem=4 "cmdline=ports=$2" "${@:3}"
}

setup_file() {
    local exit=vmx_exit traced=(--trace "$TRACE")
    engine_can vmx || exit=svm_exit
    engine_can traces || traced=()
    sweep clear 380 profile=alderlake flush=bhb-short
    sweep legacy 370 profile=skylake flush=ibpb
    scenario timer "vmm=$PROBE" "guest=$HELLO" mem=4 cmdline=do=timer-sweep profile=alderlake \
        flush=bhb-short
    spy_on_bochs "> >(exec '$BUILT/tests/tools/nmi_sweep' $(hypervisor_symbol $exit) 2 \
        /proc/\$\$/fd/0 '$BATS_FILE_TMPDIR/nmis')"
    boot_scenarios "${traced[@]}" </dev/null
    record replay "$AIRLOCK" replay --json "$TRACE"
}

# The instructions that the NMIs came before, in order, as "CS:RIP MNEMONIC".
interrupted() {
    recorded nmis | awk -v wanted="$(number_of "$1")" '
        /^@scenario/     { number++; next }
        number == wanted { print $3, $6 }'
}

observed() {
    jq -r ".checks[$(number_of "$1") - 1] | $2" "$REPORT"
}

@test "the NMIs sweep a whole trip: from the exit through the flush and ring 3 to the next entry" {
    local name writes=5
    for name in clear legacy; do
        assert_line "$(interrupted $name | xargs)" \
            '.*(ffffffff8.* (wrmsr|ret)).* iret.* 001b:.* int .* vm(resume|run) .*'
    done
    (($(interrupted clear | grep -c ' ret$') >= 7))
    # After CLGI an NMI waits and causes an exit of its own, so there every other boundary is swept.
    engine_can vmx || writes=4
    (($(interrupted legacy | grep -c ' wrmsr$') >= writes))
}

@test "the guests end well" {
    assert_recorded_status boot 0
    assert_ending timer 'probe: all as expected'
}

@test "the checker finds every flush in place, and IBRS always set" {
    needs traces
    assert_recorded_status replay 0
    assert_equal "$(observed clear '.flushes > 380 and .clear_branches.min == 62')" true
    assert_equal "$(observed legacy '.flushes > 370')" true
    assert_contains "$(grep ' scenario ' "$TRACE" | sed -n 2p)" legacy-ibrs=1
}

@test "so it does with a timer's interrupt at each boundary" {
    needs traces
    local ports
    ports=$(log_of timer | sed -nE 's/.*probe: ([0-9]+) port exits$/\1/p')
    ((ports > 300))
    # The flushes beyond the ports' follow exits that the timer caused.
    assert_equal "$(observed timer ".passed and .flushes > $ports")" true ||
        fail "$ports port exits, and $(observed timer .)"
}
