#!/usr/bin/env bats
# A run at the limits that docs/limits.md states. command-line.bats has what lies past them.
# shellcheck disable=SC2154 # bats sets $stderr

load common

@test "64 scenarios, each with four files of its own" {
    local i
    cd "$BATS_TEST_TMPDIR"
    for i in {1..64}; do
        ln -s "$HELLO" "guest$i"
        ln -s "$BUILT/vmm.elf" "vmm$i"
        echo "$i" | tee "initrd$i" >"disk$i"
        echo "[scenario] mem=2 guest=guest$i vmm=vmm$i initrd=initrd$i disk=disk$i"
    done >airlock.cfg

    run -0 --separate-stderr "$AIRLOCK" run --config airlock.cfg --engine "$ENGINE" \
        --timeout "$BOOT_TIMEOUT" </dev/null
    assert_contains "$output" guest64
    assert_equal "$(grep -c 'exited with status 0' <<<"$stderr")" 64
}
