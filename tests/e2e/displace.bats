#!/usr/bin/env bats
# A BHB clear makes the victim's history the same in every round, so the victim's own entry for
# that history overrides the guest's target. An attacker that does not displace the entry makes the
# clear look like a defence against target training, which it is not.

load common
load batch

REPORT=$BATS_FILE_TMPDIR/replay.out

# attack NAME [ATTACKER_OPTION]
attack() {
    scenario "$1" "guest=$BUILT/guests/attacker.elf" mem=5 profile=skylake flush=bhb-short \
        "cmdline=training=target ${2-}"
}

setup_file() {
    attack naive displace=0
    attack displacing
    boot_scenarios --trace "$BATS_FILE_TMPDIR/trace" </dev/null
    record replay "$AIRLOCK" replay --json "$BATS_FILE_TMPDIR/trace"
}

assert_verdict() {
    assert_recorded_status boot 0
    assert_recorded_status replay 0
    assert_equal "$(jq -r ".cells[] | select(.scenario == $(number_of "$1")).verdict" "$REPORT")" \
        "$2"
}

@test "without displacing, a BHB clear seems to block target training on skylake" {
    assert_verdict naive blocked
}

@test "with displacing, as the attacker does by default, it does not" {
    assert_verdict displacing steered
}
