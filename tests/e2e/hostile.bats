#!/usr/bin/env bats
# Hostile guests and VMMs on two CPUs, each of which also has a canary that outlives them.

load common
load batch
load hostile

OWN_VMM=(vmm="$BUILT/tests/hostile/vmm.elf" guest="$HELLO")
DEVICES=(vmm="$BUILT/vmm.elf" guest="$BUILT/tests/hostile/guest.elf")
CANARY_TURNS=20
WELL='the guest exited with status 0'
GUESTS_FAULT="the guest( triple-faulted| tried a hardware task|'s tables or stack).*|VM entry failed: .*"

# crowd NAME MILLISECONDS: starts a scenario whose hostile guests have that time limit.
crowd() {
    limit=$2 add=(scenario "$1")
    echo "$1" >>"$BATS_FILE_TMPDIR/crowds"
}

# join COUNT COMMAND_LINE WORD...: that many on each CPU. Their RAM does not end on a large page.
join() {
    local i
    for ((i = 0; i < $1; i++)); do
        "${add[@]}" "${@:3}" mem=3 cpus=2 "limit_ms=$limit" "cmdline=seed=$SEED $2"
        add=(beside)
    done
}

# They come last, so that their RAM is what an access past another's would hit.
canaries() {
    beside "vmm=$BUILT/vmm.elf" "guest=$GUESTS/cpu-shared.elf" mem=4 limit_ms=0 \
        "cmdline=turns=$((CANARY_TURNS + 1)) sleep_us=$((limit * 1000 / CANARY_TURNS))"
}

# A boot is slow, so this one also starts from the CPU state of an odd firmware.
use_odd_loader() {
    local folder=$BATS_FILE_TMPDIR/build
    mkdir "$folder"
    cp "$AIRLOCK" "$BUILT"/{hv.elf,vmm.elf,tests/hostile/BOOTX64.EFI} "$folder"
    AIRLOCK=$folder/airlock
}

setup_file() {
    local limit add loops=(spin sleep)
    if engine_can debug-traps; then loops+=(debug-loop alignment-loop); fi
    use_odd_loader
    crowd calm $((500 * SCALE))
    join 4 "do=guests $ALWAYS_CALM" "${OWN_VMM[@]}"
    join 2 "$ALWAYS_CALM" "${DEVICES[@]}"
    canaries
    crowd wild 400
    join 7 do=guests "${OWN_VMM[@]}"
    canaries
    crowd devices 400
    join 7 '' "${DEVICES[@]}"
    canaries
    crowd states 300
    join 7 "do=states $ALWAYS_CALM" "${OWN_VMM[@]}"
    canaries
    crowd calls 400
    join 2 "do=calls $ALWAYS_CALM" "${OWN_VMM[@]}"
    canaries
    crowd loops 300
    join 1 end=spin "guest=$GUESTS/endings.elf"
    for name in "${loops[@]}"; do
        join 1 "do=$name" "${OWN_VMM[@]}"
    done
    canaries

    # These run for a count and not for a time, so a busy machine does not make them do less.
    scenario race "guest=$GUESTS/cpu-shared.elf" mem=4 cpus=2 cmdline=turns=10
    beside "${OWN_VMM[@]}" cpus=1 control cmdline=do=race
    scenario counted "${OWN_VMM[@]}" mem=3 cpus=2 "cmdline=seed=$SEED do=guests $ALWAYS_CALM exits=1500"
    beside "cmdline=seed=$SEED do=calls $ALWAYS_CALM exits=10"
    beside "${DEVICES[@]}" "cmdline=seed=$SEED $ALWAYS_CALM exits=1500"

    scenario forbidden "${OWN_VMM[@]}" mem=3 cpus=2 "cmdline=do=forbidden $ALWAYS_CALM"
    for _ in {1..7}; do beside; done
    scenario forbidden-more "${OWN_VMM[@]}" mem=3 cpus=2 "cmdline=do=forbidden case=16 $ALWAYS_CALM"
    scenario edges "${OWN_VMM[@]}" mem=3 cpus=2 cmdline=do=edges
    scenario sti-hlt "${OWN_VMM[@]}" mem=3 cmdline=do=sti-hlt
    if engine_can debug-traps; then
        scenario debug-traps "${OWN_VMM[@]}" mem=3 cmdline=do=debug-traps
        scenario alignment-fault "${OWN_VMM[@]}" mem=3 cmdline=do=alignment-fault
    fi
    scenario last "guest=$HELLO" mem=4 cpus=2
    boot_scenarios </dev/null
}

@test "the hypervisor outlives them all, and then runs a guest on each CPU" {
    assert_ending last 'every guest exited with status 0'
    show_counts
}

@test "each canary ends last on its CPU, and has seen no change" {
    local name cpu
    while read -r name; do
        for cpu in 0 1; do
            assert_line "$(log_of "$name" | grep -aE "^guest [0-9]+ on CPU $cpu" | tail -n 1)" \
                ".*: $WELL" || fail "in $name" "$(recorded boot.out | grep -a FAIL)"
        done
    done <"$BATS_FILE_TMPDIR/crowds"
}

@test "a generated guest stops only by its own fault or at its limit" {
    assert_endings calm "$WELL|$TIME_IS_UP|$GUESTS_FAULT"
    assert_endings wild "$WELL|$TIME_IS_UP|$GUESTS_FAULT"
    assert_endings counted "$WELL|hostile: status 0|$GUESTS_FAULT"
}

@test "no guest makes Airlock's own VMM fault" {
    assert_endings devices "$TIME_IS_UP|the (guest|victim|sink).*"
    assert_lacks "$(endings_of devices)" 'does not know'
}

@test "a damaged state is refused by the call, or stops that guest" {
    assert_endings states "$WELL|$TIME_IS_UP|$GUESTS_FAULT"
}

@test "any call with any arguments and any record gets an answer" {
    assert_endings calls "$WELL|$TIME_IS_UP|$GUESTS_FAULT"
}

@test "a record that another CPU changes in mid-call gets no bad value past ring 0" {
    assert_ending race 'every guest exited with status 0'
}

@test "a guest or VMM that loops or sleeps for ever is stopped at its limit" {
    assert_equal "$(log_of loops | grep -cE "^guest [0-5] on CPU .: $TIME_IS_UP")" 6
}

@test "#DB and #AC reach the guest, and cannot keep the CPU by raising themselves" {
    needs debug-traps
    assert_equal "$(log_of loops | grep -cE "^guest [6-9] on CPU .: $TIME_IS_UP")" 4
    assert_ending debug-traps 'hostile: status 0'
    assert_ending alignment-fault 'hostile: status 0'
}

@test "each privileged instruction stops its VMM" {
    local cases
    cases=$(grep -c '^ *case ' "$ROOT/tests/hostile/x86/forbidden.asm")
    assert_equal "$(recorded boot.err | grep -ac 'vmm: hostile: trying case')" "$cases"
    assert_equal "$(cat <(endings_of forbidden) <(endings_of forbidden-more) |
        grep -c '^the VMM took ')" "$cases"
}

@test "an interrupt that is pending at STI; HLT arrives after the HLT" {
    assert_ending sti-hlt 'hostile: status 0'
}

@test "every store beyond a guest's RAM exits, from the first byte on" {
    assert_ending edges 'every guest exited with status 0'
}
