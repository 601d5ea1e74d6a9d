#!/usr/bin/env bats
# The way out to ring 3, as real traces show it.

load common
load batch

TRACE=$BATS_FILE_TMPDIR/trace
REPORT=$BATS_FILE_TMPDIR/replay.out
IBPB='Mitigation: IBPB before exit to userspace'
CLEAR='Mitigation: Clear BHB before exit to userspace'

# exits NAME CPUID_EXITS BOOT_OPTION...: each guest then makes four port exits, the last to end.
exits() {
    scenario "$1" "guest=$GUESTS/exits.elf" mem=4 "cmdline=cpuid=$2 ports=3" "${@:3}"
}

setup_file() {
    local defence
    for defence in none bhb-short bhb-long ibpb; do
        exits "$defence" 0 profile=alderlake "flush=$defence"
        exits "$defence-busy" 20 profile=alderlake "flush=$defence"
    done
    exits skylake 2 profile=skylake
    exits icelake 2 profile=icelake
    exits alderlake 2 profile=alderlake
    exits zen4 2 profile=zen4
    exits vmscape-off 0 profile=skylake vmscape=off
    exits vmscape-ibpb 0 profile=alderlake vmscape=ibpb
    exits vmscape-force 0 profile=icelake vmscape=force
    exits all-off 0 profile=alderlake mitigations=off
    exits vector-off 0 profile=alderlake mitigations=auto,no_guest_host
    exits overruled 0 profile=alderlake mitigations=off vmscape=on
    exits unknown 0 profile=skylake vmscape=maybe colour=red
    boot_scenarios --trace "$TRACE" --append from_append=1 </dev/null
    record replay "$AIRLOCK" replay --json "$TRACE"
}

# observed NAME FILTER
observed() {
    jq -r ".checks[$(number_of "$1") - 1] | $2" "$REPORT"
}

events_of() {
    awk -v wanted="$(number_of "$1")" '$3 == "scenario" { number++ } number == wanted' "$TRACE"
}

assert_flushes() {
    assert_equal "$(observed "$1" .ring3_entries_after_guest)" 4
    assert_equal "$(observed "$1" .flushes)" "$2"
    assert_equal "$(observed "$1" '.violations + .spare_clears + .spare_ibpbs')" 0
}

assert_one_flush_a_trip() {
    assert_flushes "$1" 4
    assert_flushes "$1-busy" 4
    assert_equal $(($(observed "$1-busy" .vm_exits) - $(observed "$1" .vm_exits))) 20
}

# assert_decision NAME STATUS DEFENCE FLUSHES
assert_decision() {
    assert_line "$(log_of "$1")" "VMSCAPE: $2"
    assert_equal "$(observed "$1" .defence)" "$3"
    assert_flushes "$1" "$4"
}

# The different numbers of calls that were made between a VM exit and the first return.
rsb_calls() {
    events_of "$1" | awk '
        $3 == "mode"          { exited = in_guest; in_guest = $4 ~ /^guest/; calls = 0 }
        exited && $3 == "call" { calls++ }
        exited && $3 == "ret"  { print calls; exited = 0 }' | sort -u
}

# The MSR writes from the guest's first instruction on, among the entries into the guest.
msr_story() {
    events_of "$1" | awk -v msr="$2" '
        $3 == "mode" && $4 ~ /^guest/       { printf "guest "; started = 1 }
        started && $3 == "wrmsr" && $4 == msr { printf "%s ", $5 }'
}

# Deletes the events that an awk condition picks, and corrects the count.
trace_without() {
    awk '$3 == "scenario" { split($NF, clear, /[=-]/) }
         $1 == "end"      { print "end", $2 - deleted; next }
         '"$1"'           { deleted++; next }
                          { print }' "$TRACE" >"$BATS_TEST_TMPDIR/edited"
    ! cmp -s "$TRACE" "$BATS_TEST_TMPDIR/edited" || fail "no event matches $1"
}

@test "the run succeeds, and the checker passes every scenario" {
    assert_recorded_status boot 0
    assert_recorded_status replay 0
    assert_json "$REPORT" ".checks | length == $(wc -l <"$BATS_FILE_TMPDIR/names")"
    assert_json "$REPORT" ".checks | all(.passed and .evidence == \"observed\")"
    assert_json "$REPORT" ".checks | all(.engine == \"$ENGINE\")"
}

@test "one short clear for each trip to ring 3, and none for exits that stay in ring 0" {
    assert_one_flush_a_trip bhb-short
}

@test "one long clear for each trip to ring 3, and none for exits that stay in ring 0" {
    assert_one_flush_a_trip bhb-long
}

@test "one IBPB for each trip to ring 3, and none for exits that stay in ring 0" {
    assert_one_flush_a_trip ibpb
    assert_equal "$(events_of ibpb-busy | grep -c ' wrmsr 49 1$')" 4
}

@test "flush=none flushes nothing" {
    assert_flushes none 0
    assert_flushes none-busy 0
    assert_equal "$(observed none .clear_branches)" null
    assert_lacks "$(events_of none)" ' wrmsr 49 '
}

@test "the short clear takes 62 branches" {
    assert_equal "$(observed bhb-short '.clear_branches | "\(.min) to \(.max)"')" '62 to 62'
}

@test "the long clear takes 194 branches" {
    assert_equal "$(observed bhb-long '.clear_branches | "\(.min) to \(.max)"')" '194 to 194'
}

@test "profile=skylake and profile=zen4 choose IBPB, and the log says that they are profiles" {
    assert_decision skylake "$IBPB" ibpb 4
    assert_decision zen4 "$IBPB" ibpb 4
    assert_line "$(log_of zen4)" 'deciding as if this CPU were zen4'
}

@test "profile=icelake is not affected" {
    assert_decision icelake 'Not affected' none 0
}

@test "profile=alderlake chooses the long clear" {
    assert_decision alderlake "$CLEAR" bhb-long 4
}

@test "vmscape=off leaves the VMM vulnerable" {
    assert_decision vmscape-off Vulnerable none 0
}

@test "vmscape=ibpb replaces the clear" {
    assert_decision vmscape-ibpb "$IBPB" ibpb 4
}

@test "vmscape=force defends a CPU that is not affected" {
    assert_decision vmscape-force "$IBPB" ibpb 4
}

@test "mitigations= turns the defence off, as a whole or by its attack vector" {
    assert_decision all-off Vulnerable none 0
    assert_decision vector-off Vulnerable none 0
}

@test "vmscape=on wins over mitigations=off" {
    assert_decision overruled "$CLEAR" bhb-long 4
}

@test "unknown options are reported by name, and change nothing" {
    assert_line "$(log_of unknown)" 'Ignoring unknown vmscape=maybe option.'
    assert_line "$(log_of unknown)" 'Ignoring unknown option colour=red.'
    assert_decision unknown "$IBPB" ibpb 4
}

@test "--append reaches every scenario" {
    assert_equal "$(recorded boot.err | grep -c 'unknown option from_append=1')" \
        "$(wc -l <"$BATS_FILE_TMPDIR/names")"
}

@test "without eIBRS, 32 calls fill the RSB after every exit" {
    assert_equal "$(rsb_calls skylake)" 32
}

@test "with eIBRS, one call follows every exit" {
    assert_equal "$(rsb_calls alderlake)" 1
    assert_equal "$(rsb_calls icelake)" 1
}

@test "with AutoIBRS or mitigations=off, no call follows an exit" {
    assert_equal "$(rsb_calls zen4)" 0
    assert_equal "$(rsb_calls all-off)" 0
}

@test "with eIBRS, SPEC_CTRL is the host's after every exit and the guest's before every entry" {
    needs spec-ctrl
    assert_line "$(msr_story alderlake 48)" '(guest 1 0 )+guest 1 '
}

@test "SPEC_CTRL is not written while guest and host agree on it" {
    assert_line "$(msr_story all-off 48)" '(guest )+'
}

@test "replay objects to a trace without its IBPBs" {
    # shellcheck disable=SC2016 # awk's fields
    trace_without '$3 == "wrmsr" && $4 == 49'
    run -1 "$AIRLOCK" replay "$BATS_TEST_TMPDIR/edited"
    assert_contains "$output" "the checker objects to scenario $(number_of ibpb) (ibpb)"
    assert_lacks "$output" '(bhb-long)'
}

@test "replay objects to a trace without its BHB clears" {
    # shellcheck disable=SC2016 # awk's fields, compared as text because they are hexadecimal
    trace_without 'NF == 6 && $3 != "scenario" && $4 "" >= clear[2] "" && $4 "" < clear[3] ""'
    run -1 "$AIRLOCK" replay "$BATS_TEST_TMPDIR/edited"
    assert_contains "$output" "the checker objects to scenario $(number_of bhb-short) (bhb-short)"
    assert_contains "$output" "the checker objects to scenario $(number_of bhb-long) (bhb-long)"
    assert_lacks "$output" '(ibpb)'
}

@test "replay reports a trace that is cut off, between lines or in one" {
    head -n -1 "$TRACE" >"$BATS_TEST_TMPDIR/lines"
    run -1 "$AIRLOCK" replay "$BATS_TEST_TMPDIR/lines"
    assert_contains "$output" 'cut off'

    head -n 1000 "$TRACE" | head -c -3 >"$BATS_TEST_TMPDIR/bytes"
    run -1 "$AIRLOCK" replay "$BATS_TEST_TMPDIR/bytes"
    assert_contains "$output" 'cut off'
}

@test "replay's text labels its evidence, and takes standard input" {
    run -0 "$AIRLOCK" replay - <"$TRACE"
    assert_line "$output" ' +observed +4 flushes, 0 missed; 194 taken branches in each BHB clear'
    assert_line "$output" ' +checker +passed, but only because no flush was selected'
}
