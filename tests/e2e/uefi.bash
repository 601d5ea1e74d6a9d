# Boots a disk as a PC would, without the lab: QEMU and OVMF, and no debug port. The machine's
# files lie in the current folder: serial, monitor, qemu.log and qemu.pid.

# The variables are in flash. Without it, OVMF itself would store them on the disk.
find_firmware() {
    local code
    for code in /usr/share/{OVMF,edk2/ovmf,edk2/x64}/OVMF_CODE{_4M,.4m,}.fd; do
        [[ -r $code && -r ${code/CODE/VARS} ]] && echo "$code" && return
    done
    fail 'there is no pair of OVMF_CODE and OVMF_VARS'
}

# make_disk LOADER GUEST: writes disk.img, with standard input as its airlock.cfg.
make_disk() {
    mkdir -p EFI/BOOT
    cp "$1" "$2" "$BUILT/vmm.elf" EFI/BOOT
    cat >EFI/BOOT/airlock.cfg
    mformat -C -i disk.img -T 32768 -h 64 -s 32 ::
    mcopy -s -i disk.img EFI ::
}

# power_on DISK [QEMU OPTION...]: the disk is a USB stick, and may be written to.
power_on() {
    local code
    code=$(find_firmware) || return
    cat "${code/CODE/VARS}" >variables
    : >serial
    mkfifo monitor
    timeout --foreground "$BOOT_TIMEOUT" qemu-system-x86_64 -accel tcg -cpu max -machine q35 \
        -m 256 -nodefaults -no-user-config -no-reboot -display none -monitor stdio \
        -drive "if=pflash,format=raw,readonly=on,file=$code" \
        -drive if=pflash,format=raw,file=variables \
        -drive "if=none,id=stick,format=raw,file=$1" \
        -device qemu-xhci -device usb-storage,drive=stick \
        "${@:2}" <>monitor >qemu.log 2>&1 3>&- &
    echo $! >qemu.pid
}

is_on() {
    [[ -e qemu.pid && $(ps -o stat= -p "$(<qemu.pid)") == [^Z]* ]]
}

power_off() {
    ! is_on || kill "$(<qemu.pid)"
    while is_on; do
        sleep 0.05
    done
    rm -f qemu.pid
}

# power_off_all FOLDER...
power_off_all() {
    local folder
    for folder; do
        cd "$folder" && power_off
    done
}

# Opened for reading too, so that it cannot block if QEMU has died.
tell_monitor() {
    echo "$1" 1<>monitor
}

# wait_for COMMAND...: QEMU's own deadline ends the wait.
wait_for() {
    until "$@"; do
        is_on || fail "QEMU ended before: $*" "$(<qemu.log)" "$(serial_text)" || return
        sleep 0.2
    done
}

# Without the firmware's colours and cursor movements.
serial_text() {
    tr -d '\r\0' <serial | LC_ALL=C sed 's/\x1b\[[0-9;=?]*[A-Za-z]//g'
}

# serial_has PATTERN
serial_has() {
    grep -aqE -- "$1" serial
}
