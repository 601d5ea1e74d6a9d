#!/usr/bin/env bats
# The self-checking guests pass without Airlock too, so what they expect is what a PC does.

load common

# passes_on_qemu FILE [QEMU OPTION...]
passes_on_qemu() {
    local file=$1
    shift
    cd "$GUESTS" || return
    run timeout --foreground 100 qemu-system-x86_64 -accel tcg -cpu max -m 64 -nodefaults \
        -display none -no-reboot -serial stdio -device isa-debug-exit,iobase=0xf4,iosize=4 \
        -kernel "$file" "$@" </dev/null
    sed -n "s/^SKIP /# skipped check: ${file%.*}, /p" <<<"$output" >&3
    assert_line "$output" "${file%.*}: [1-9][0-9]* checks, 0 failed"
    # QEMU exits with twice the guest's status, plus one.
    assert_equal "$status" 1
}

@test "ports" {
    passes_on_qemu ports.elf
}

@test "state" {
    passes_on_qemu state.elf
}

@test "step" {
    passes_on_qemu step.elf
}

@test "strings" {
    passes_on_qemu strings.elf
}

@test "string-paging" {
    passes_on_qemu string-paging.elf
}

@test "address-fields" {
    passes_on_qemu address-fields.bin
}

@test "multiboot" {
    passes_on_qemu multiboot.elf
}

@test "multiboot with another size of memory and a module" {
    local checksum
    read -r checksum _ < <(sum "$GUESTS/ports.elf")
    passes_on_qemu multiboot.elf -m 21 -append mem=21 -initrd ports.elf
    assert_line "$output" "module: $(wc -c <"$GUESTS/ports.elf") bytes, sum $((10#$checksum))"
}

@test "device-forms" {
    passes_on_qemu device-forms.elf -device pc-testdev
}

@test "interrupts" {
    passes_on_qemu interrupts.elf -device pc-testdev
}

@test "tasks" {
    passes_on_qemu tasks.bin
}
