#!/usr/bin/env bats
# The arm64 port: guests and VMMs that behave and that do not, on each CPU and firmware.

load common
load batch

ARM=$BUILT/arm64
export ENGINE=qemu-arm
GUEST_CASES=(widths calls workarounds big-endian el0 read write fetch pair-outside pair write-back
    tables undefined counter sleep)
VMM_FAULTS=(hypervisor alias uart past-ram code image run-ram float firmware register)

guest() {
    scenario "$1" "guest=$ARM/tests/guest.elf" mem=2 "cmdline=case=$2" "${@:3}"
}

setup_file() {
    local name
    printf 'some words' >"$BATS_FILE_TMPDIR/initrd"
    scenario echo "guest=$ARM/guests/echo.elf" mem=2
    scenario hello "guest=$ARM/guests/hello.elf" cmdline=status=7
    for name in "${GUEST_CASES[@]}"; do
        guest "$name" "$name"
    done
    for name in none loop firmware clrbhb; do
        guest "registers-$name" registers "flush=$name"
    done
    guest leaves leftovers
    guest finds leftovers
    guest initrd initrd initrd=initrd
    for name in calls timer "${VMM_FAULTS[@]}"; do
        scenario "vmm-$name" "guest=$ARM/guests/hello.elf" "vmm=$ARM/tests/vmm.elf" mem=2 \
            "cmdline=$name"
    done
    for name in spectre_bse nospectre_bhb mitigations=off; do
        scenario "$name" "guest=$ARM/guests/hello.elf" mem=2 "$name"
    done
    printf 'typed \377 text\n\004' | boot_scenarios
}

# boot CPU FIRMWARE ARGUMENT...: a single run of the guest that asks what its calls answer.
boot() {
    run env "AIRLOCK_ARM_CPU=$1" "AIRLOCK_ARM_FIRMWARE=$2" "$AIRLOCK" run "$ARM/tests/guest.elf" \
        --mem 2 --cmdline case=calls --timeout "$BOOT_TIMEOUT" "${@:3}" </dev/null
    assert_equal "$status" 0 || fail "$output"
}

# without_lab MACHINE CONFIG PATTERN: as docs/arm64.md boots it, until the console shows the pattern.
without_lab() {
    local disk=$BATS_TEST_TMPDIR/disk
    mkdir -p "$disk/EFI/BOOT"
    cp "$ARM"/{BOOTAA64.EFI,vmm.elf,guests/hello.elf} "$disk/EFI/BOOT"
    echo "$2" >"$disk/EFI/BOOT/airlock.cfg"
    grep -aqE -- "$3" < <(
        echo "$BASHPID" >"$disk.pid"
        exec timeout 120 qemu-system-aarch64 -machine "$1" -cpu cortex-a72 -m 512 -nodefaults \
            -display none -serial stdio -boot menu=on,splash-time=0 \
            -bios "${AIRLOCK_AAVMF:-/usr/share/qemu-efi-aarch64/QEMU_EFI.fd}" \
            -drive "file=fat:$disk,format=raw,if=virtio,readonly=on" </dev/null 3>&-
    ) || fail "the console never showed: $3"
    kill "$(<"$disk.pid")" 2>/dev/null || true
}

refused() {
    run timeout "$BOOT_TIMEOUT" "$AIRLOCK" "${@:2}" </dev/null
    assert_equal "$status" 2
    assert_contains "$output" "$1"
}

printed() {
    assert_line "$(recorded boot.out)" "$1"
}

@test "a guest prints, reads its command line and exits with a status" {
    printed 'Command line: hello.elf status=7'
    assert_recorded_status boot 7
}

@test "the PL011 passes typed bytes both ways" {
    LC_ALL=C grep -qaxF $'typed \377 text' "$BATS_FILE_TMPDIR/boot.out"
    assert_ending echo 'the guest exited with status 0'
}

@test "a guest finds its initrd and the size of its RAM" {
    printed 'initrd some words in 2 MiB'
}

@test "loads and stores have their width and sign, and the zero register stays zero" {
    printed 'loads ff ffff ffffffff ffffffff ffffffffffffffff 11'
    printed 'sum 765'
}

@test "no defence changes a register of the guest" {
    assert_equal "$(recorded boot.out | grep -a '^changed' | tr '\n' ' ')" \
        'changed 0 changed 0 changed 0 changed 0 '
}

@test "a guest at its own EL0 reaches devices" {
    assert_ending el0 'the guest exited with status 0'
}

@test "the guest's settings for EL0 stay its own" {
    printed 'the VMM still works'
    printed 'still big-endian 1'
}

@test "a guest finds nothing of the one before" {
    assert_equal "$(recorded boot.out | grep -a '^found' | tr '\n' ' ')" 'found 0 found 0 '
}

@test "HVC and SMC are served alike, and a guest cannot ask the firmware for EL2" {
    printed 'calls 10001 10001 0 0 0 ffffffff'
    assert_ending workarounds 'the guest turned the machine off'
}

@test "an access outside RAM stops the guest, and says where" {
    local tail='outside its 2 MiB of RAM, at PC 0x40[0-9a-f]+'
    assert_ending read "the guest tried to read from address 0x40200000, $tail"
    assert_ending write "the guest tried to write to address 0x3fffffff, $tail"
    assert_ending fetch "the guest tried to fetch an instruction from address 0x40200000, $tail"
    assert_ending pair-outside "the guest tried to write to address 0x40200000, $tail"
    assert_ending tables "the guest tried to .* address 0x40200000, $tail"
}

@test "a device access without a valid syndrome stops the guest" {
    assert_ending pair '.* device at 0x9000000 has no valid syndrome, at PC .*'
    assert_ending write-back '.* device at 0x9000000 has no valid syndrome, at PC .*'
}

@test "so do an exception with no vector, a hidden register and an endless sleep" {
    assert_ending undefined 'the guest took an exception \(syndrome 0x2000000\) at 0x401.*'
    assert_ending counter 'the guest took a trap on a system register .*'
    assert_ending sleep 'the guest halted.*'
}

@test "the VMM reaches nothing but its own memory, as it is mapped" {
    local name
    for name in hypervisor alias uart past-ram code image; do
        assert_ending "vmm-$name" 'the VMM took a data abort .*, touching 0x[0-9a-f]+'
    done
    assert_ending vmm-run-ram 'the VMM took an instruction abort .* at 0x400000000'
}

@test "the VMM has no floating point, firmware or EL1 registers" {
    assert_ending vmm-float 'the VMM took .*(floating-point|undefined).*'
    assert_ending vmm-firmware 'the VMM took an undefined instruction .*'
    assert_ending vmm-register 'the VMM took an undefined instruction .*'
}

@test "the VMM cannot enter its guest above EL1, and bad calls are refused" {
    assert_line "$(log_of vmm-calls)" 'vmm: early run 2, unknown 1, skip 2'
    assert_line "$(log_of vmm-calls)" 'vmm: EL2 2, EL3 2, 32-bit 2'
    assert_line "$(log_of vmm-calls)" 'vmm: EL1 0'
}

@test "a timer ends the VMM's wait" {
    assert_line "$(log_of vmm-timer)" 'vmm: woken by 1, early 0'
}

@test "Cortex-A72 r0 logs Linux's status for each option" {
    local hardened='Spectre v2: Mitigation: Branch predictor hardening'
    assert_line "$(log_of hello)" "$hardened, BHB, but not BSE"
    assert_line "$(log_of spectre_bse)" "$hardened, BHB, BSE"
    assert_line "$(log_of nospectre_bhb)" "$hardened, but not BHB or BSE"
    assert_line "$(log_of mitigations=off)" 'Spectre v2: Vulnerable'
}

@test "with QEMU's own PSCI, UEFI starts it at EL2 and it reports the missing call" {
    boot cortex-a72 qemu --append spectre_bse
    assert_line "$output" 'airlock: Spectre v2: Vulnerable'
    assert_contains "$output" 'The firmware lacks WORKAROUND_1'
    assert_line "$output" 'calls 10001 10001 0 ffffffff ffffffff ffffffff'
}

@test "Cortex-A76 runs the long loop, which also serves its guest's WORKAROUND_3" {
    boot cortex-a76 airlock --trace "$BATS_TEST_TMPDIR/trace"
    assert_line "$output" 'airlock: Spectre v2: Mitigation: CSV2, BHB'
    assert_line "$output" 'calls 10001 10001 0 1 0 ffffffff'
    run "$AIRLOCK" replay "$BATS_TEST_TMPDIR/trace"
    assert_contains "$output" '0 missed; 47 taken branches'
}

@test "Cortex-A53 is not affected, and the firmware offers Cortex-A73 nothing that would not work" {
    boot cortex-a53 airlock
    assert_line "$output" 'airlock: Spectre v2: Not affected'
    boot cortex-a72,midr=0x410fd092 airlock
    assert_line "$output" 'airlock: Spectre v2: Vulnerable'
}

@test "the guest's workaround calls reach the MMU toggle, and each defence runs on every exit" {
    local config=$BATS_TEST_TMPDIR/airlock.cfg trace=$BATS_TEST_TMPDIR/trace defence
    echo "guest=$ARM/tests/guest.elf mem=2 cmdline=case=workarounds" >"$config"
    for defence in none loop firmware clrbhb; do
        echo "[scenario] flush=$defence" >>"$config"
    done
    echo '[scenario] cmdline=case=el0' >>"$config"
    "$AIRLOCK" run --config "$config" --trace "$trace" --timeout "$BOOT_TIMEOUT" </dev/null

    # Under flush=firmware each of the three exits toggles, and WORKAROUND_1 needs no more.
    assert_equal "$(awk '$3 == "scenario" { n++ } $4 == "mmu-off" { count[n]++ }
        END { print count[1], count[2], count[3], count[4] }' "$trace")" '2 2 4 2'
    assert_equal "$(grep -c 'mode guest-user' "$trace")" 1
    "$AIRLOCK" replay "$trace" --json >"$BATS_TEST_TMPDIR/json"
    assert_json "$BATS_TEST_TMPDIR/json" '[.checks[] | [.vm_exits, .flushes]] ==
        [[3, 0], [3, 3], [3, 3], [3, 3], [1, 1]]'
    refused 'holds no x86 code' replay "$trace" --profile zen4
}

@test "without the lab the log is on the console, and the loader says why it cannot go on" {
    without_lab virt,virtualization=on guest=hello.elf '@stop 0 0 the guest exited with status 0'
    without_lab virt guest=hello.elf 'Airlock: this CPU has no EL2'
    without_lab virt,virtualization=on 'guest=hello.elf mem=2 [scenario] [guest]' \
        'Airlock: scenario 1 has several guests'
}

@test "what cannot work is refused before a boot" {
    local guest=$ARM/guests/hello.elf
    refused 'the qemu engine runs x86 code' run "$guest" --engine qemu
    refused 'the qemu-arm engine runs arm64 code' run "$HELLO" --engine qemu-arm
    refused 'the qemu-arm engine runs arm64 code' demo --engine qemu-arm --profile zen4
    refused 'one guest at a time, on one CPU' run "$guest" --cpus 2
    refused 'flush=ibpb does not exist on arm64' run "$guest" --append flush=ibpb
    refused 'flush=loop does not exist on x86' run "$HELLO" --append flush=loop
    refused 'profile=zen4 is not an arm64 CPU' run "$guest" --append profile=zen4
    refused 'only an x86 guest has a disk' run "$guest" --disk "$guest"
    refused 'outside its RAM' run "$ARM/vmm.elf"
    AIRLOCK_ARM_FIRMWARE=tf-a refused 'neither airlock nor qemu' run "$guest"
    AIRLOCK_AAVMF=/nowhere refused 'AAVMF is missing' run "$guest"
}

@test "EL2 and the firmware have no indirect jump or call" {
    run "${ARM_PREFIX:-aarch64-linux-gnu-}objdump" -d "$ARM/hv.elf" "$ARM/firmware.elf"
    assert_contains "$output" $'\teret'
    assert_equal "$(grep -cP '\t(br|blr)\t' <<<"$output")" 0
}

@test "building for x86 needs no cross compiler" {
    run env -u MAKEFLAGS make -C "$ROOT" -n BUILD="$BATS_TEST_TMPDIR" ARM_PREFIX=absent- products
    assert_contains "$output" BOOTX64.EFI
    assert_lacks "$output" absent-
}
