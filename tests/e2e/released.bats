#!/usr/bin/env bats
# What was written for the release, or by it, still works. tests/released/ holds the fixtures.
# shellcheck disable=SC2016,SC2154 # the dollars are jq's, and bats sets $stderr

load common

STORED=$ROOT/tests/released/stored

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$STORED/airlock.cfg" "$BUILT/tests/released/guest.bin" .
    cp "$BUILT/tests/released/vmm.elf" released.elf
    record boot "$AIRLOCK" run --engine "$ENGINE" --timeout "$BOOT_TIMEOUT" --config airlock.cfg \
        --trace trace </dev/null
}

# replays_as REPORT ARGUMENT...: each value of the stored report is in today's, at the same place.
# $CORRECTED is a jq filter that mends what the release got wrong.
replays_as() {
    run -0 --separate-stderr "$AIRLOCK" replay --json "${@:2}"
    assert_equal "$(jq -c --slurpfile old "$STORED/$1" '. as $new | $old[0] | '"${CORRECTED:-.}"' |
        [paths(type | . != "object" and . != "array") as $path |
         select(getpath($path) != ($new | getpath($path))) | $path]' <<<"$output")" '[]'
}

# The constants that a header defines. A count may grow.
constants_of() {
    cc -I"$ROOT" -dM -E "$1" | grep -vE '^#define \w+_COUNT ' | sort
}

@test "the stored airlock.cfg boots the released guest and VMM, and each ends well" {
    assert_recorded_status boot 0
    assert_equal "$(recorded boot.out | grep -c 'released guest')" 3
    assert_line "$(recorded boot.out)" v
    assert_line "$(recorded boot.err)" 'airlock: vmm: released VMM'
}

@test "the released guest's training and marks still mean the same" {
    run -0 --separate-stderr "$AIRLOCK" replay --json "$BATS_FILE_TMPDIR/trace"
    assert_equal "$(jq -c '.cells[0] | [.training, .rounds]' <<<"$output")" '["history",2]'
    assert_equal "$(jq -c '[.checks[].defence]' <<<"$output")" '["ibpb","bhb-short","none"]'
}

@test "the stored traces replay as they did" {
    # The release gave Zen 4 a history of 29, which had no source.
    CORRECTED='.cells[0].guest_branches_left.max = 21' replays_as x86.json "$STORED/x86.trace"
    replays_as arm64.json "$STORED/arm64.trace"
    # The release forgot a flush, and the trip that it was for, if a change of guest followed.
    CORRECTED='.checks[0] += {flushes: 6, ring3_entries_after_guest: 6}' \
        replays_as guests.json "$STORED/guests.trace"
}

@test "the stored profile models as it did" {
    replays_as deeplake.json "$STORED/x86.trace" --profile "$STORED/deeplake.profile"
}

@test "every header is still there, stands alone, and keeps its constants" {
    local header
    for header in "$ROOT"/tests/released/abi/*.h; do
        assert_equal "$(comm -23 <(constants_of "$header") \
            <(constants_of "$ROOT/abi/${header##*/}"))" ''
    done
    mkdir "$BATS_TEST_TMPDIR/alone"
    cp -r "$ROOT/abi" "$BATS_TEST_TMPDIR/alone"
    for header in boot defence lab smccc traffic vmm; do
        env -C "$BATS_TEST_TMPDIR/alone" cc -I. -fsyntax-only "abi/$header.h"
    done
}

@test "the released VMM's source compiles against today's header" {
    sed 's|tests/released/abi|abi|' "$ROOT/tests/released/vmm.c" |
        cc -I"$ROOT" -Wall -Werror -fsyntax-only -x c -
}

@test "every command keeps its flags" {
    local command flag
    while read -r command flag; do
        assert_line "$("$AIRLOCK" "$command" --help)" "  $flag( .*)?"
    done <"$ROOT/tests/released/flags.txt"
}

@test "every make goal and every built file is still there" {
    local name goals
    goals=$(env -u MAKEFLAGS make -C "$ROOT" -pq no-such-goal 2>/dev/null | grep -oE '^[a-z-]+:')
    while read -r name; do
        assert_line "$goals" "$name:"
    done <"$ROOT/tests/released/goals.txt"
    while read -r name; do
        [[ -s $BUILT/$name ]] || fail "build/$name is gone"
    done <"$ROOT/tests/released/paths.txt"
}
