#!/usr/bin/env bats
# Linux's boot format apart from Linux: another program in it, and the files that are refused.
# shellcheck disable=SC2154 # run sets stderr

load common

setup() {
    KERNEL=$BUILT/linux/vmlinuz
    PROGRAM=$GUESTS/bzimage.bin
    cd "$BATS_TEST_TMPDIR" || return
}

# refused MESSAGE ARGUMENT...
refused() {
    run -2 --separate-stderr "$AIRLOCK" "${@:2}" </dev/null
    assert_contains "$stderr" "$1"
    assert_lacks "$stderr" booting
}

# run_program STATUS OPTION...
run_program() {
    run "-$1" --separate-stderr "$AIRLOCK" run "$PROGRAM" --engine "$ENGINE" \
        --timeout "$BOOT_TIMEOUT" "${@:2}" </dev/null
}

@test "another program gets its command line and initrd unchanged, is woken, and powers off" {
    echo ' and the initrd' >initrd
    run_program 0 --cmdline 'one "two"' --initrd initrd --mem 2
    assert_equal "$output" 'one "two" and the initrd'
    assert_contains "$stderr" 'the guest powered off'
}

@test "a halt with no timer running ends the run at once" {
    run_program 124
    assert_contains "$stderr" 'no device can wake it'
}

@test "a kernel that is too large for --mem" {
    refused 'vmlinuz cannot be the guest: it is too large' run "$KERNEL"
    assert_line "$stderr" '.* at least [0-9]+ MiB to start, and the guest has 64; raise --mem'
    truncate -s 100M initrd
    refused 'with its initrd it needs' run "$KERNEL" --mem 128 --initrd initrd
}

@test "a kernel that is cut off" {
    local size
    for size in 520 5000 4000000; do
        head -c "$size" "$KERNEL" >short
        refused 'short cannot be the guest: it is cut off' run short --mem 512
    done
}

@test "a file in no known format" {
    refused 'it is in no known format' run "$BUILT/linux/initramfs"
    assert_contains "$stderr" 'initramfs cannot be the guest'
}

@test "a boot sector is told that it needs a BIOS" {
    { head -c 510 /dev/zero; printf '\x55\xaa'; } >floppy
    refused 'it is a boot sector or a disk image, which needs a BIOS' run floppy
}

@test "a command line longer than the program takes" {
    refused 'a command line of at most 255 bytes' run "$PROGRAM" --cmdline "$(printf '%256s' x)"
}

@test "a disk that is missing or empty" {
    touch empty
    refused 'missing' run "$PROGRAM" --disk missing
    refused 'empty cannot be the disk' run "$PROGRAM" --disk empty
}

@test "bench linux says what it needs" {
    refused 'its only workload is linux' bench windows
    refused '--peer' bench linux --peer
    refused 'needs an x86 engine' bench linux --engine qemu-arm
    refused 'cannot trace' bench linux --engine nested-svm
    cp "$AIRLOCK" "$BUILT"/*.EFI "$BUILT"/*.elf "$BUILT"/*.so .
    AIRLOCK=$PWD/airlock refused 'make linux' bench linux --engine "$ENGINE"
}
