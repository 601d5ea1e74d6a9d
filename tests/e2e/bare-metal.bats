#!/usr/bin/env bats
# What a boot does on certain real CPUs, which QEMU pretends to be. It keeps no bit of the MSRs that
# it does not know, so these tests show that each path runs, and not that it has its effect.

load common
load mutant
load uefi

teardown() {
    power_off
}

# boot CPU OPTIONS [QEMU_OPTION...]
boot() {
    cd "$BATS_TEST_TMPDIR" || return
    make_disk "${LOADER:-$BUILT/BOOTX64.EFI}" "$HELLO" <<<"guest=hello.elf mem=4 $2"
    power_on disk.img -serial file:serial -cpu "$1" "${@:3}"
    wait_for serial_has '^@(done|fatal)|BdsDxe: failed to start'
    power_off
}

# TCG shows IBPB only if it is forced to, and then the bits that it cannot run must go by name.
FORCED=EPYC,+svm,+npt,-hypervisor,-sha-ni,-xsavec,-rdseed,-nrip-save,x-force-features=on

@test "Zen 2 gets the bits that its microcode needs, and the log names the revision" {
    boot max,-hypervisor,family=23,model=113,stepping=0,ucode-rev=0x8701033 cpus=2 -smp 2
    assert_line "$(serial_text)" 'airlock: Airlock on AuthenticAMD, signature 0x870f10, microcode 0x8701033;.*'
    assert_equal "$(serial_text | grep -oE 'bit [0-9]+ of MSR \w+' | xargs)" \
        'bit 1 of MSR 0xc00110e3 bit 33 of MSR 0xc001102e'
    assert_line "$(serial_text)" '@stop 0 0 every guest exited with status 0'
}

@test "under a hypervisor it gets none, and the log doubts the flush underneath" {
    boot max,family=23,model=113 ''
    assert_lacks "$(serial_text)" 'of MSR'
    assert_line "$(serial_text)" 'airlock: VMSCAPE: Not affected'
    assert_contains "$(serial_text)" 'a flush that the hypervisor underneath may not make'
}

@test "Zen 3 is probed for the SBPB that its CPUID does not list" {
    boot "$FORCED,+ibpb,family=25,model=1" spec_rstack_overflow=off
    assert_line "$(serial_text)" '@scenario defence=ibpb .* sbpb=1 .*'
}

# QEMU accepts any write to PRED_CMD, so this loader tries a value that the MSR PKRS refuses.
@test "the loader survives a probe that faults, and keeps the full IBPB" {
    copy_source
    mutate boot/x86/arch.c 's/MSR_PRED_CMD, PRED_CMD_SBPB/0x6e1, BIT(40)/'
    LOADER=$PWD/build/BOOTX64.EFI boot "$FORCED,+ibpb,family=25,model=1" spec_rstack_overflow=off
    assert_line "$(serial_text)" '@scenario defence=ibpb .* sbpb=0 .*'
    assert_line "$(serial_text)" '@stop 0 0 .*'
}

@test "barred microcode gets no IBPB, even on request" {
    boot "$FORCED,+spec-ctrl,vendor=GenuineIntel,family=6,model=158,stepping=10,ucode-rev=0x8000000000" \
        flush=ibpb
    assert_contains "$(serial_text)" 'update the firmware'
    assert_line "$(serial_text)" '@scenario defence=none .* legacy-ibrs=0 guest-barrier=0 .*'
    assert_line "$(serial_text)" '@stop 0 0 .*'
}

@test "nosmt starts one thread of each core" {
    boot max,vendor=GenuineIntel nosmt -smp 4,cores=2,threads=2
    assert_equal "$(serial_text | grep 'is up')" 'airlock: CPU 1 is up, on core 1'
}
