#!/usr/bin/env bats
# Guests that check the virtual machine from inside, and guests that end badly.

load common
load batch

every_byte_but_ctrl_d() {
    local byte
    for byte in {0..3} {5..255}; do
        printf '%b' "\\x$(printf %02x "$byte")"
    done
}

setup_file() {
    local name flaws=
    engine_can xcr0 || flaws=xcr0=lost
    engine_can exact-state || flaws=engine=bochs-svm
    cd "$BATS_FILE_TMPDIR" || return
    every_byte_but_ctrl_d >bytes
    seq 3000 >module

    # First, so that no other guest reads its input.
    scenario echo "guest=$BUILT/guests/echo.elf" mem=4
    scenario hello "guest=$HELLO" mem=4 'cmdline=two  spaces, "quotes" # and more'
    for name in ports collected state step strings string-paging cpu-{features,faults,msrs} \
        device-forms interrupts breakpoints; do
        scenario "$name" "guest=$GUESTS/$name.elf" "cmdline=$flaws"
    done
    for name in cpu-modes tasks bios-call; do
        scenario "$name" "guest=$GUESTS/$name.bin" mem=4
    done
    scenario pvh "guest=$GUESTS/pvh.bin" initrd=module 'cmdline=one two'
    scenario dirty "guest=$GUESTS/cpu-leftovers.elf" mem=4
    scenario leftovers "guest=$GUESTS/cpu-leftovers.elf" mem=4
    scenario address-fields "guest=$GUESTS/address-fields.bin"
    scenario multiboot "guest=$GUESTS/multiboot.elf"
    scenario module "guest=$GUESTS/multiboot.elf" mem=21 cmdline=mem=21 initrd=module
    for name in triple-fault outside-{read,write,fetch,idt} halt; do
        [[ $name != triple-fault ]] || engine_can triple-fault || continue
        scenario "$name" "guest=$GUESTS/endings.elf" mem=4 "cmdline=end=$name"
    done
    for name in bhb-long ibpb; do
        scenario "attack-$name" "guest=$BUILT/guests/attacker.elf" mem=5 profile=alderlake \
            "flush=$name" 'cmdline=training=history measure=1 rounds=16 laps=256'
    done
    scenario last "guest=$HELLO" mem=4 cmdline=status=255

    { cat bytes; printf '\x04'; } >input
    boot_scenarios <input
}

# Everything that the guests printed after the echoed bytes.
printed() {
    recorded boot.out | tail -c +256
}

# The lines up to a guest's totals, from those of the guest before.
report_of() {
    printed | awk -v name="$1:" '
        { lines = lines $0 "\n" }
        /: [0-9]+ checks, / { if ($1 == name) printf "%s", lines; lines = "" }'
}

# assert_passes SCENARIO [GUEST]
assert_passes() {
    local guest=${2:-$1} report
    report=$(report_of "$guest")
    sed -n "s/^SKIP /# skipped check: $guest, /p" <<<"$report" >&3
    assert_lacks "$report" FAIL
    assert_ending "$1" 'the guest exited with status 0'
    assert_line "$report" "$guest: [1-9][0-9]* checks, 0 failed"
}

@test "the engine offers the backend that it stands for" {
    local backend='SVM is on, .*'
    if engine_can vmx; then backend='VMX is on, .*'; fi
    if engine_can next-rip; then backend+='next-RIP save.*'; fi
    assert_line "$(log_of echo)" "$backend"
}

@test "ports: every width of IN and OUT" {
    assert_passes ports
}

@test "collected: writes that ring 0 holds back reach their device in order" {
    assert_passes collected
}

@test "state: nothing changes across a trip to the VMM" {
    assert_passes state
}

@test "step: single-stepping over instructions that exit" {
    assert_passes step
}

@test "strings: INS and OUTS" {
    assert_passes strings
}

@test "string-paging: INS and OUTS in every paging mode" {
    assert_passes string-paging
}

@test "cpu-features: what CPUID advertises works" {
    assert_passes cpu-features
}

@test "cpu-faults: what is forbidden faults" {
    assert_passes cpu-faults
}

@test "cpu-msrs: MSRs are kept, checked or absent" {
    assert_passes cpu-msrs
}

@test "cpu-modes: long mode in any order, and refused writes that change nothing" {
    assert_passes cpu-modes
}

@test "device-forms: an instruction does to a device what it does to RAM" {
    assert_passes device-forms
}

@test "interrupts: CR8, NMIs, and the devices that other people's guests expect" {
    assert_passes interrupts
}

@test "breakpoints: on ports, on data and on code, across emulated instructions" {
    assert_passes breakpoints
}

@test "tasks: each way into a hardware task switch" {
    assert_passes tasks
}

@test "pvh: an ELF file starts at its note" {
    assert_passes pvh
}

@test "a guest that calls the BIOS is told that there is none" {
    assert_ending bios-call 'the guest needs a BIOS, .* vector 0x10'
}

@test "cpu-leftovers: a guest finds no register value of the guest before" {
    assert_passes dirty cpu-leftovers
    assert_passes leftovers cpu-leftovers
}

@test "address-fields: a Multiboot image that is not ELF" {
    assert_passes address-fields
}

@test "multiboot: the information fits the default memory" {
    assert_passes multiboot
}

@test "multiboot: another size of memory, and a module that arrives whole" {
    local checksum module=$BATS_FILE_TMPDIR/module
    read -r checksum _ < <(sum "$module")
    assert_passes module multiboot
    assert_line "$(printed)" "module: $(wc -c <"$module") bytes, sum $((10#$checksum))"
}

@test "every byte value makes the round trip, and is the first thing on standard output" {
    assert_ending echo 'the guest exited with status 0'
    assert_equal "$(wc -c <"$BATS_FILE_TMPDIR/bytes")" 255
    recorded boot.out | head -c 255 | cmp - "$BATS_FILE_TMPDIR/bytes"
}

@test "the command line reaches the guest unchanged" {
    assert_line "$(printed)" 'Command line: [^ ]*hello.elf two  spaces, "quotes" # and more'
}

@test "standard output holds only what the guests printed" {
    local guests_own='Hello from the guest|[Cc]ommand line: .*|SKIP .*|module: .*|.* checks, .*'
    assert_equal "$(printed | grep -avxE "$guests_own")" ''
    assert_line "$(printed | tail -n 1)" 'Command line: .* status=255'
}

@test "a triple fault stops the guest" {
    needs triple-fault
    assert_ending triple-fault 'the guest triple-faulted.*'
}

@test "a read outside RAM stops the guest" {
    assert_ending outside-read 'the guest tried to read from address 0x3ffff000, outside .*'
}

@test "a write outside RAM stops the guest" {
    assert_ending outside-write 'the guest tried to write to address 0x3ffff000, outside .*'
}

@test "an IDT outside RAM stops the guest, and no instruction is blamed" {
    assert_ending outside-idt "the guest's tables or stack for vector 6 lie outside .* 0x3ffff0.."
}

@test "a jump outside RAM stops the guest" {
    assert_ending outside-fetch 'the guest tried to fetch .* 0x3ffff000, outside .*'
}

@test "a guest that halts for ever is stopped" {
    assert_ending halt 'the guest halted, and no device can wake it'
}

# An emulator has no caches to time, so the probe must know that it is blind.
assert_attack_ran() {
    local measurement='vmm: measurement training=history calibrated=0 .* rounds0=8 rounds1=8 .*'
    assert_line "$(log_of "$1")" "$measurement round_trip=[1-9][0-9]*"
    assert_line "$(log_of "$1")" "VMSCAPE: $2"
    assert_ending "$1" 'the guest exited with status 0'
}

@test "the measured attack runs under the long BHB clear" {
    assert_attack_ran attack-bhb-long 'Mitigation: Clear BHB before exit to userspace'
}

@test "the measured attack runs under IBPB, or is told that the CPU refuses it" {
    if ! engine_can ibpb; then
        # QEMU's emulated CPU has no IBPB, so KVM answers the write with #GP.
        assert_line "$(log_of attack-ibpb)" 'IBPB was chosen, but this CPU refuses it: .*'
        assert_attack_ran attack-ibpb Vulnerable
    else
        assert_attack_ran attack-ibpb 'Mitigation: IBPB before exit to userspace'
    fi
}

@test "a guest still runs after others were stopped" {
    assert_ending last 'the guest exited with status 255'
}

@test "the run's status is that of its first failure" {
    assert_recorded_status boot 125
}
