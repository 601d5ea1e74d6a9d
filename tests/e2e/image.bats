#!/usr/bin/env bats
# The USB stick, on a PC with a screen.

load common
load uefi
load screen

IMAGE=$BUILT/airlock.img
ESP_TYPE=C12A7328-F81F-11D2-BA4B-00A0C93EC93B
QUESTION='Can a guest steer an indirect branch in its ring-3 VMM?'

# The full measurement takes minutes under an emulator.
make_short_copy() {
    cp "$IMAGE" "$1"
    mtype -i "$1@@1M" ::/EFI/BOOT/airlock.cfg |
        sed 's/cmdline="[^"]*/& rounds=8 displace=128 laps=17/' >airlock.cfg
    mcopy -o -i "$1@@1M" airlock.cfg ::/EFI/BOOT/
}

# The firmware halts too, but not at the hypervisor's addresses.
hypervisor_has_halted() {
    tell_monitor 'info registers'
    grep -aqE '^RIP=ffffffff8.* HLT=1' qemu.log
}

# boot_stick FOLDER [QEMU OPTION...]
boot_stick() {
    mkdir "$BATS_FILE_TMPDIR/$1"
    cd "$BATS_FILE_TMPDIR/$1" || return
    cp ../short.img stick.img
    power_on stick.img -device VGA "${@:2}"
    wait_for hypervisor_has_halted
    tell_monitor 'screendump screen.ppm'
    tell_monitor quit
    wait "$(<qemu.pid)"
    screen_cells screen.ppm >cells
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_short_copy short.img
    boot_stick with-serial -serial file:serial
    boot_stick without-serial
}

teardown_file() {
    power_off_all "$BATS_FILE_TMPDIR"/*/
}

setup() {
    cd "$BATS_FILE_TMPDIR/with-serial" || return
}

# From the question to the end.
report() {
    serial_text | sed -n "/^$QUESTION/,\$p"
}

@test "the image is GPT, with one EFI system partition that holds the loader" {
    PATH=$PATH:/usr/sbin:/sbin sfdisk --json "$IMAGE" >table.json
    assert_json table.json ".partitiontable | .label == \"gpt\" and
        (.partitions | map([.type, .start])) == [[\"$ESP_TYPE\", 2048]]"
    mtype -i "$IMAGE@@1M" ::/EFI/BOOT/BOOTX64.EFI | cmp - "$BUILT/BOOTX64.EFI"
}

@test "every run ends well, and the table arrives on the serial port" {
    local training
    assert_equal "$(serial_text | grep -c '^@stop 0 0 ')" "$(grep -c '^\[scenario' ../airlock.cfg)"
    assert_line "$(report)" 'CPU: QEMU TCG .*'
    assert_line "$(report)" 'Microcode: 0x[1-9a-f][0-9a-f]*'
    assert_line "$(report)" 'No measurement: .* emulated CPU .*'
    assert_line "$(report)" 'training +none +bhb-short +bhb-long +ibpb'
    for training in target history; do
        assert_line "$(report)" "$training( +inconclusive \(1\)){4}"
    done
    assert_line "$(report)" 'Finished\. .* switch the machine off\.'
}

@test "each line on the serial port returns the carriage, as a terminal needs" {
    assert_contains "$(tr -d '\0' <serial)" "$QUESTION"$'\r\n'
    assert_equal "$(grep -av $'\r$' serial)" ''
}

@test "the screen shows the same last lines, with the whole report among them" {
    assert_screen_ends_with cells "$(serial_text)"
    (($(report | wc -l) < $(wc -l <cells)))
}

@test "the screen is not taken for a text that differs in one word" {
    run -1 assert_screen_ends_with cells "$(serial_text | sed 's/^history /mystery /')"
    assert_contains "$output" 'does not show its part of: mystery'
}

@test "with no serial port at all, it finishes and draws the report" {
    assert_screen_ends_with ../without-serial/cells "$(report)"
}

@test "nothing is written to the stick" {
    cmp ../short.img stick.img
    cmp ../short.img ../without-serial/stick.img
}

@test "the idle stick runs each setting on two CPUs, and lists the rates with their label" {
    local setting
    mkdir "$BATS_FILE_TMPDIR/idle"
    cd "$BATS_FILE_TMPDIR/idle"
    cp "$BUILT/airlock-idle.img" stick.img
    mtype -i stick.img@@1M ::/EFI/BOOT/airlock.cfg | sed 's/packets=[0-9]*/packets=999/' >airlock.cfg
    mcopy -o -i stick.img@@1M airlock.cfg ::/EFI/BOOT/
    power_on stick.img -smp 2,threads=2 -serial file:serial
    wait_for serial_has '^@done'
    assert_line "$(serial_text)" 'This CPU is emulated, so the rates mean nothing.'
    for setting in spectre_v2=off shallow deep ibrs_off max_cstate=0 offline; do
        assert_line "$(serial_text)" "  $setting: [1-9][0-9]* a second"
    done
}
