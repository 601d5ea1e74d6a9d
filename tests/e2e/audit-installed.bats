#!/usr/bin/env bats
# `airlock audit` from an installed copy, for an ordinary user, on a package with its defence off.

load common
load audit
load install

setup_file() {
    make_public_folder
    make_in_source install PREFIX="$PUBLIC" >/dev/null
    make_package "$PUBLIC/my kernel.deb"
    record off as_user "$PUBLIC/bin" airlock audit --kernel "../my kernel.deb" --rounds 12 \
        --cmdline $'root=/dev/sda1 console=ttyS0  vmscape=off\r\n' --timeout "$BOOT_TIMEOUT"
}

teardown_file() {
    rm -rf "$PUBLIC"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

@test "with vmscape=off the kernel is unmitigated, has no flush, and is steered" {
    assert_recorded_status off 0
    assert_line "$(recorded off.out)" 'Options +root=/dev/sda1 console=ttyS0 vmscape=off'
    assert_line "$(recorded off.out)" 'Status +Vulnerable'
    assert_line "$(recorded off.out)" ' +target training +steered +steered'
    assert_line "$(flowed off.out)" '.*Verdict unmitigated: .* and 0 of [0-9]+ trips had an IBPB. '
}

@test "the report fits one screen" {
    (($(wc -L <off.out) <= 80 && $(wc -l <off.out) <= 36))
}

@test "an installed copy asks for a kernel" {
    run -2 as_user "$PUBLIC/bin" airlock audit
    assert_contains "$output" 'name a kernel with --kernel PATH'
}
