#!/usr/bin/env bats
# Hostile guests and VMMs on arm64. They run one at a time, so the canaries are the VMM's own memory
# and the scenarios that follow.

load common
load batch
load hostile

export ENGINE=qemu-arm
OWN_VMM=(vmm="$BUILT/arm64/tests/hostile/vmm.elf" guest="$BUILT/arm64/guests/hello.elf" mem=5)
DEVICES=(guest="$BUILT/arm64/tests/hostile/guest.elf" mem=5)
GUESTS_FAULT='the guest (took|made an exit from 32-bit code).*'
FINISHED='hostile: status 0'
CASES=$(grep -c '^ *case ' "$ROOT/tests/hostile/arm64/forbidden.S")

# several NAME COUNT MILLISECONDS COMMAND_LINE WORD...: scenarios NAME-0 and on, each with its seed.
several() {
    local i
    for ((i = 0; i < $2; i++)); do
        scenario "$1-$i" "${@:5}" "limit_ms=$3" "cmdline=seed=$((SEED * 100 + i)) case=$i $4"
    done
}

# assert_each NAME PATTERN
assert_each() {
    local name
    grep -q "^$1-" "$BATS_FILE_TMPDIR/names"
    while read -r name; do
        assert_endings "$name" "$2"
    done < <(grep "^$1-" "$BATS_FILE_TMPDIR/names")
}

setup_file() {
    several calm 4 0 "do=guests $ALWAYS_CALM exits=$((500 * SCALE))" "${OWN_VMM[@]}"
    several ports 1 0 "$ALWAYS_CALM exits=$((1000 * SCALE))" "${DEVICES[@]}"
    several wild 10 50 do=guests "${OWN_VMM[@]}"
    several devices 12 50 '' "${DEVICES[@]}"
    several states 6 50 "do=states $ALWAYS_CALM" "${OWN_VMM[@]}"
    several calls 2 0 "do=calls $ALWAYS_CALM exits=20" "${OWN_VMM[@]}"
    several spin 1 50 do=spin "${OWN_VMM[@]}"
    several sleep 1 50 do=sleep "${OWN_VMM[@]}"
    several forbidden "$CASES" 0 "do=forbidden $ALWAYS_CALM" "${OWN_VMM[@]}"
    scenario levels "${OWN_VMM[@]}" cmdline=do=levels
    scenario last "guest=$BUILT/arm64/guests/hello.elf" mem=4
    boot_scenarios </dev/null
}

@test "the hypervisor outlives them all, and then runs a guest" {
    assert_ending last 'the guest exited with status 0'
    show_counts
}

@test "a generated guest stops only by its own fault or at its limit" {
    assert_each calm "$FINISHED|$GUESTS_FAULT"
    assert_each wild "$TIME_IS_UP|$GUESTS_FAULT"
}

@test "no guest makes Airlock's own VMM fault" {
    assert_each ports 'the guest exited with status 0'
    assert_each devices "$TIME_IS_UP|the (guest|victim|sink).*"
}

@test "a damaged state is refused by the call, or stops that guest" {
    assert_each states "$TIME_IS_UP|$GUESTS_FAULT"
}

@test "no state takes the VMM to EL2, EL3 or 32-bit code" {
    assert_ending levels 'hostile: status 0'
}

@test "any call with any arguments and any record gets an answer" {
    assert_each calls "$FINISHED|$GUESTS_FAULT"
}

@test "a VMM that loops or sleeps for ever is stopped at its limit" {
    assert_each spin "$TIME_IS_UP"
    assert_each sleep "$TIME_IS_UP"
}

@test "each privileged instruction, and each access to what is not its own, stops the VMM" {
    assert_equal "$(recorded boot.err | grep -ac 'vmm: hostile: trying case')" "$CASES"
    assert_each forbidden 'the VMM took .*'
}
