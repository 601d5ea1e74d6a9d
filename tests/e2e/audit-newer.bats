#!/usr/bin/env bats
# `airlock audit` on Debian's 6.12, from the package as it is downloaded.

load common

PACKAGE=linux-image-6.12-cloud-amd64

setup() {
    local kernel
    cd "$BATS_FILE_TMPDIR" || return
    [[ ! -e linux.deb ]] || return 0
    kernel=$(apt-cache depends $PACKAGE 2>/dev/null | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
    [[ -n $kernel ]] || skip "this system's package lists have no $PACKAGE"
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$kernel"
    mv linux-image-*.deb linux.deb
}

@test "it holds, with every trip flushed, and target training blocked" {
    "$AIRLOCK" audit --kernel linux.deb --json --timeout "$BOOT_TIMEOUT" >on.json
    assert_json on.json '.audit | (.kernel | startswith("6.12.")) and .verdict == "holds" and
        (.trips | .count >= 64 and .with_ibpb == .count)'
    assert_equal "$(cell on.json zen4 target ibpb)" blocked
}

@test "with vmscape=off it is unmitigated, with no flush, and steered" {
    ((${AIRLOCK_SLOW_TESTS:-0} > 1)) || skip 'a repeat, which needs AIRLOCK_SLOW_TESTS=2'
    "$AIRLOCK" audit --kernel linux.deb --cmdline vmscape=off --rounds 12 --json \
        --timeout "$BOOT_TIMEOUT" >off.json
    assert_json off.json '.audit | .verdict == "unmitigated" and .trips.with_ibpb == 0'
    assert_equal "$(cell off.json zen4 target none)" steered
}

@test "an IBPB on the VM exit holds too" {
    ((${AIRLOCK_SLOW_TESTS:-0} > 1)) || skip 'a repeat, which needs AIRLOCK_SLOW_TESTS=2'
    "$AIRLOCK" audit --kernel linux.deb --cmdline retbleed=ibpb --rounds 2 --json \
        --timeout "$BOOT_TIMEOUT" >exit.json
    assert_json exit.json '.audit | .status == "Mitigation: IBPB on VMEXIT" and .verdict == "holds"'
    assert_json exit.json '.checks | all(.rules[] | select(.rule == "IBPB on VM exit") | .kept > 0)'
}
