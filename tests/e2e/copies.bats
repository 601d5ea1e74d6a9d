#!/usr/bin/env bats
# The copies of the source that the course and the tests make, and the edits that break them.
# shellcheck disable=SC2154 # bats sets $output

load common
load mutant

setup_file() {
    make_clone
}

setup() {
    cd "$CLONE" || return
}

# course VERB VARIABLE=VALUE...: a copy that went on without end would meet one of the two limits.
course() {
    in_clone timeout 60 prlimit --fsize=100000000 env N=3 "${@:2}" docs/course/exercises/course.sh "$1"
}

assert_holds_one_tree() {
    assert_equal "$(find "$1" -name ring3.asm)" "$1/hv/x86/ring3.asm"
}

@test "a solution is the same wherever TMPDIR lies, and leaves nothing there" {
    local usual folder
    usual=$(course solution)
    assert_contains "$usual" wrmsr
    for folder in "$CLONE"/{tmp,lab/tmp,build/tmp,lab,.} hv/tmp; do
        mkdir -p "$folder"
        assert_equal "$(course solution TMPDIR="$folder" 2>&1)" "$usual"
    done
    assert_equal "$(find . -name '.draft-*')" ''
}

@test "an exercise holds no copy of itself or of another, wherever SCRATCH lies" {
    local folder
    for folder in lab/mine guest/mine build/obj/mine; do
        course exercise SCRATCH="$folder"
        assert_holds_one_tree "$folder/3"
    done
    rm -r {lab,guest,build/obj}/mine
}

@test "a test's clone holds no copy of itself, wherever TMPDIR lies" {
    local tree=$CLONE folder
    for folder in "$tree"/{tmp,lab/tmp,build/tmp}; do
        mkdir -p "$folder/file"
        (ROOT=$tree BUILT=$tree/build BATS_FILE_TMPDIR=$folder/file make_clone)
        assert_holds_one_tree "$folder/file/clone"
        assert_equal "$(find "$folder/file/clone" -path '*/file/clone/*/file')" ''
        rm -r "$folder/file"
    done
}

@test "every exercise can be set up, and names files that exist" {
    local file number
    for file in docs/course/exercises/[0-9]*.bash; do
        number=${file##*/} number=${number%%-*}
        course exercise N="$number" SCRATCH="$BATS_TEST_TMPDIR" BUILD=none
    done
    edit docs/course/exercises/3-ibpb.bash 's/^FILES=.*/FILES=(gone.c)/'
    run -2 course exercise SCRATCH="$BATS_TEST_TMPDIR/again" BUILD=none
    restore
    assert_contains "$output" 'there is no gone.c'
}

@test "an edit fails if it changes no file, or more than one" {
    run -1 edit hv 's/no such text//'
    assert_contains "$output" 'changes: none'
    run -1 edit hv/gone.c 's/^//'
    run -1 edit hv 's/^#include/# include/'
    assert_contains "$output" 'must change one file'
    diff -r -x tmp "$ROOT/hv" hv
}

@test "edits find their files, and all of them are undone" {
    edit hv 's/^to_ring3:/moved:/' 's/^clear_bhb:/renamed:/'
    assert_equal "$(grep -rlE '^(moved|renamed):' hv | wc -l)" 2
    restore
    diff -r -x tmp "$ROOT/hv" hv
}
