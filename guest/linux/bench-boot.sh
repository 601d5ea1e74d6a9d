#!/bin/bash
# Usage: bench-boot.sh BUILD
#
# Times the way to Linux's shell under the qemu engine, and with the same files on plain QEMU. Each
# figure is the least of three runs. The firmware's start is the time to the smallest guest's greeting.
set -euo pipefail

readonly BUILD=$1 RUNS=3 DEADLINE=300 CMDLINE='console=ttyS0 quiet panic=-1'
readonly KERNEL=$BUILD/linux/vmlinuz INITRAMFS=$BUILD/linux/initramfs

# milliseconds_until TEXT COMMAND...: the command is then told to power off.
milliseconds_until() {
    local text=$1 began line input output process
    shift
    began=$(date +%s%3N)
    coproc timeout "$DEADLINE" "$@" 2>/dev/null
    process=$!
    exec {output}<&"${COPROC[0]}" {input}>&"${COPROC[1]}"
    while IFS= read -r line <&"$output"; do
        [[ $line == *"$text"* ]] || continue
        echo $(($(date +%s%3N) - began))
        (echo 'poweroff -f' >&"$input") || true
        cat <&"$output" >/dev/null
        wait "$process"
        return
    done
    echo "$1 never printed \"$text\"." >&2
    return 1
}

least() {
    for _ in $(seq "$RUNS"); do
        (milliseconds_until "$@") || exit
    done | sort -n | sed -n 1p
}

plain=$(least 'built-in shell' qemu-system-x86_64 -accel tcg -cpu max -machine q35 -m 512 \
    -nodefaults -no-user-config -no-reboot -display none -serial stdio \
    -device virtio-net-pci,romfile= -kernel "$KERNEL" -initrd "$INITRAMFS" -append "$CMDLINE")
firmware=$(least Hello "$BUILD/airlock" run "$BUILD/guests/hello.elf" --engine qemu)
airlock=$(least 'built-in shell' "$BUILD/airlock" run "$KERNEL" --initrd "$INITRAMFS" --mem 512 \
    --cmdline "$CMDLINE" --engine qemu)

printf '%-42s %6s\n' measured ms 'plain QEMU, to the shell' "$plain" "the firmware's start" \
    "$firmware" 'Airlock, to the shell' "$airlock"
