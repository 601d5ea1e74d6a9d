#!/usr/bin/env bats
# lab/packaging/need-packages.sh, on a made-up system whose package tools only note how they were called.

load common

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# shellcheck disable=SC2016 # the stand-ins expand these themselves
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir bin
    ln -s "$(command -v cat)" "$(command -v grep)" "$(command -v env)" bin/
    ln -s "$ROOT/lab/packaging/need-packages.sh" bin/need
    touch calls
    stand_in dpkg-query 'case " $ABSENT " in *" $4 "*) exit 1 ;; esac; echo installed'
    stand_in apt-get 'echo "${DEBIAN_FRONTEND:+$DEBIAN_FRONTEND }apt-get $*" >>calls; exit $APT'
    stand_in sudo 'echo sudo >>calls; "$@"'
    stand_in id 'echo "$USER_ID"'
    export ABSENT='nasm ovmf jq' USER_ID=0 APT=0
    unset CC NASM DEBIAN_FRONTEND
}

need() {
    run env PATH="$PWD/bin" need "$@" </dev/null
}

# On a terminal, as a user who gives this answer.
need_and_answer() {
    USER_ID=1000 run script -qec 'PATH=bin bin/need build' /dev/null <<<"$1"
    assert_contains "$output" 'Install them with sudo?'
}

@test "with nothing missing it does and says nothing" {
    ABSENT='' need build run test lint
    assert_equal "$status:$output:$(<calls)" 0::
}

@test "root gets the missing packages of the named groups, and only those" {
    need build run
    assert_equal "$status" 0
    assert_equal "$(<calls)" 'apt-get update
noninteractive apt-get install -y --no-install-recommends nasm ovmf'
}

@test "a program from elsewhere stands in for its package" {
    stand_in nasm ''
    need build
    assert_equal "$status:$(<calls)" 0:
}

@test "a failed installation fails" {
    APT=100 need build
    assert_equal "$status" 100
}

@test "a user who agrees gets them through sudo" {
    need_and_answer y
    assert_equal "$status" 0
    assert_equal "$(grep -c sudo calls)" 2
    assert_contains "$(<calls)" 'install -y --no-install-recommends nasm'
}

@test "a user who only presses Enter gets nothing installed" {
    need_and_answer ''
    assert_equal "$status:$(<calls)" 1:
}

@test "with no terminal a user is told what to install" {
    USER_ID=1000 need build test
    assert_equal "$status:$(<calls)" 1:
    assert_contains "$output" 'apt-get install --no-install-recommends nasm jq'
}

@test "--check installs nothing, even as root" {
    need --check build
    assert_equal "$status:$(<calls)" 1:
    assert_contains "$output" 'apt-get install --no-install-recommends nasm'
}

@test "another system is told what is missing" {
    rm bin/apt-get bin/dpkg-query
    stand_in bochs ''
    need run
    assert_equal "$status" 1
    assert_line "$output" '.*packages: mtools qemu-system-x86'
}

@test "an unknown group is refused" {
    need biuld
    assert_equal "$status" 1
    assert_contains "$output" biuld
}
