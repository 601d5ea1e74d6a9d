#!/usr/bin/env bats
# Machines with little memory, and with much, whose UEFI hands out only what lies above 4 GiB.

load common
load uefi

# boot NAME LOADER QEMU_OPTION...: with standard input as its airlock.cfg.
boot() {
    mkdir -p "$BATS_FILE_TMPDIR/$1"
    cd "$BATS_FILE_TMPDIR/$1" || return
    make_disk "$2" "$HELLO"
    power_on disk.img -serial file:serial "${@:3}"
    wait_for serial_has '^@(done|fatal)|BdsDxe: failed to start'
    power_off
}

teardown() {
    power_off
}

@test "128 MiB of RAM and no 1 GiB pages are enough, for a guest of an odd size" {
    boot small "$BUILT/BOOTX64.EFI" -m 128 -cpu max,-pdpe1gb <<<'guest=hello.elf mem=33'
    assert_line "$(serial_text)" '@stop 0 0 .*'
}

@test "with 6 GiB, the loader, the hypervisor and the guests may all lie above 4 GiB" {
    boot large "$BUILT/tests/hostile/BOOTX64.EFI" -m 6G -smp 2 <<<'guest=hello.elf mem=5 cpus=2'
    assert_line "$(serial_text)" '@scenario .* ram=1[0-9a-f]{8}-.*'
    assert_line "$(serial_text)" '@stop 0 0 every guest exited with status 0'
}

@test "every section that the loader needs reaches the EFI file, whatever the toolchain" {
    local unneeded='\.(hash|gnu\.hash|dynstr|eh_frame|note\..*)'

    sections_of() {
        objdump -hw "$1" | awk '/ALLOC/ { print $2 }' | grep -vxE "$unneeded" | sort
    }
    assert_contains "$(sections_of "$BUILT/loader.so")" .text
    assert_equal "$(sections_of "$BUILT/BOOTX64.EFI")" "$(sections_of "$BUILT/loader.so")"
}
