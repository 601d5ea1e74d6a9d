#!/usr/bin/env bats
# BOOTX64.EFI as the firmware and its shell start it, with no lab around it.

load common
load uefi

# new_machine FOLDER: goes there, and makes its empty disk.
new_machine() {
    mkdir "$BATS_FILE_TMPDIR/$1"
    cd "$BATS_FILE_TMPDIR/$1" || return
    mformat -C -i disk.img -T 32768 -h 64 -s 32 ::
}

# put_airlock FOLDER: puts Airlock there, with standard input as its airlock.cfg.
put_airlock() {
    mkdir -p "$1"
    cp "$BUILT/BOOTX64.EFI" "$BUILT/vmm.elf" "$HELLO" "$1"
    cat >"$1/airlock.cfg"
    mcopy -s -i disk.img "${1%%/*}" ::
}

as_notepad_saves_it() {
    printf '\xff\xfe'
    sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16LE
}

start_without_svm() {
    new_machine no-svm
    put_airlock EFI/BOOT <<<'guest=hello.elf'
    power_on disk.img -serial file:serial -cpu max,-svm
}

# A disk with no default loader leads to the shell. A refusal returns to it, and a boot does not.
start_in_shell() {
    new_machine shell
    put_airlock missing <<<'guest=absent.elf'
    printf '%s\n' 'guest=hello.elf' '' 'mem=plenty' | put_airlock bad
    printf '%s\n' 'guest=hello.elf' '; flush=none' 'flush=all' | put_airlock flush
    printf '%s\n' '# Grüße' 'guest=hello.elf mem=4 flush=bhb-short' 'cmdline="from the file"' \
        '[scenario]' '[scenario] flush=none' | as_notepad_saves_it | put_airlock good
    printf '%s\r\n' 'fs0:' 'missing\BOOTX64.EFI' 'bad\BOOTX64.EFI' 'flush\BOOTX64.EFI' \
        'good\BOOTX64.EFI flush=bhb-long' 'reset -s' >startup.nsh
    mcopy -i disk.img startup.nsh ::
    power_on disk.img -serial file:serial
}

# Side by side, since both spend most of their time in pauses for a reader.
setup_file() {
    start_without_svm
    start_in_shell
    wait_for serial_has '^@(done|fatal)'
    power_off
    cd ../no-svm || return
    wait_for serial_has 'BdsDxe: failed to start|Airlock console'
    power_off
}

teardown_file() {
    power_off_all "$BATS_FILE_TMPDIR"/*/
}

setup() {
    cd "$BATS_FILE_TMPDIR/shell" || return
}

@test "a CPU with neither extension gets one sentence, and the firmware goes on" {
    cd ../no-svm
    assert_equal "$(serial_text | grep -ac Airlock)" 1
    assert_line "$(serial_text)" 'Airlock: this CPU offers neither Intel VT-x nor AMD-V [^.]*\.'
    assert_line "$(serial_text | sed '1,/^Airlock: /d')" 'BdsDxe: failed to start .*: Aborted'
}

@test "a missing guest is refused by its name" {
    assert_line "$(serial_text)" 'Airlock: there is no file absent\.elf beside .*'
}

@test "a bad line in airlock.cfg is refused by its number and its word" {
    assert_line "$(serial_text)" 'Airlock: airlock\.cfg, line 3: mem=plenty is not a number .*'
    assert_line "$(serial_text)" 'Airlock: airlock\.cfg, line 3: flush=all is not one of .*'
}

@test "an airlock.cfg in UTF-16 with CRLF boots" {
    assert_equal "$(serial_text | grep -acx 'Command line: hello.elf from the file')" 2
    assert_equal "$(serial_text | grep -ac '^@stop 0 0 ')" 2
}

@test "load options override airlock.cfg, in every scenario" {
    assert_equal "$(serial_text | grep -ao '^@scenario defence=[^ ]*' | cut -d= -f2 | xargs)" \
        'bhb-long bhb-long'
}
