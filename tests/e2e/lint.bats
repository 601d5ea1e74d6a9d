#!/usr/bin/env bats
# `make lint` objects to each kind of mistake, in a made-up tree.

load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p abi boot docs guest hv lab lib tests vmm-user
    cp -r "$ROOT/tests/lint" tests
    git init -q 2>/dev/null
    put abi/a.h
    put lib/l.h '#include "abi/a.h"'
    put hv/h.h '#include <stdint.h>' '#include "lib/l.h"'
    put hv/x86/x.inc '%include "abi/lab.inc"' '%include "offsets.inc"'
}

# put FILE LINE...
put() {
    mkdir -p "${1%/*}"
    printf '%s\n' "${@:2}" >"$1"
}

# lint STATUS CHECK
lint() {
    run "-$1" env -u MAKEFLAGS make -s -f tests/lint/build.mk BUILD=build "lint-$2"
}

# refused FILE LINE WORDS
refused() {
    put "$1" '' "$2"
    lint 2 includes
    assert_line "$output" "$1:2: .*$3.*"
    rm "$1"
}

@test "tests and the native run may include anything, and a comment includes nothing" {
    put tests/t.c '#include "hv/h.h"'
    put lab/measure/native.c '#include "hv/h.h"'
    put guest/g.c '/*' '#include "hv/h.h"' '*/ // #include "hv/h.h"'
    put guest/g.asm '; incbin "hv/h.h"'
    lint 0 includes
}

@test "each folder keeps to itself, abi/ and lib/" {
    refused lab/measure/other.c '#include "hv/h.h"' 'lab/ may not include'
    refused lib/b.h '#include "hv/h.h"' 'lib/ may not include'
    refused abi/b.h '#include "lib/l.h"' 'abi/ may not include'
    refused guest/g.asm '%include "offsets.inc"' 'belongs to hv/'
}

@test "no spelling hides an include" {
    local line
    ln -s ../hv/h.h guest/link.h
    for line in '#include <hv/h.h>' ' #  include"../hv/h.h"' '#include "lib/../hv/h.h"' \
        '/**/ # /**/ include "./hv/h.h"' $'#include \\\n "hv/h.h"' '#include "link.h"' \
        '__asm__(".incbin \"hv/h.h\"");'; do
        refused guest/g.c "$line" 'belongs to hv/'
    done
    refused guest/g.asm "%INCLUDE 'hv/x86/x.inc'" 'belongs to hv/'
    refused guest/g.inc 'blob: incbin "hv/h.h"' 'belongs to hv/'
    refused guest/g.S '.include "hv/h.h"' 'belongs to hv/'
    refused guest/g.c '#include HEADER' macro
    refused guest/g.c '#include <../../hv/h.h>' 'neither beside'
}

@test "no directories include each other: parent and child, or in a longer circle" {
    put hv/x86/y.h '#include "../h.h"' '#include "hv/h.h"'
    refused hv/c.c '#include "x86/y.h"' 'closes the circle'
    put lab/a/a.h '#include "lab/b/b.h"'
    put lab/b/b.h '#include "lab/c/c.h"'
    put lab/c/c.h
    lint 0 includes
    put lab/c/c.h '#include "lab/a/a.h"'
    lint 2 includes
    assert_equal "$(grep -o 'lab/./..h:1' <<<"$output" | sort | xargs)" \
        'lab/a/a.h:1 lab/b/b.h:1 lab/c/c.h:1'
}

@test "there are nine folders, no more and no fewer" {
    put scripts/s.sh
    git add scripts
    rmdir boot
    lint 2 includes
    assert_line "$output" 'scripts/s.sh: is in none of the nine folders'
    assert_line "$output" 'boot/: is missing'
}

@test "a build folder or a TMPDIR in the tree is no source" {
    local folder
    for folder in other tests/tmp lab/out/obj; do
        put "$folder/copy.c" '#include "absent.h"'
    done
    TMPDIR=$PWD/tests/tmp lint 0 includes
}

@test "the page's scripts share their names, and an undefined or unused one is found" {
    put lab/a.js 'const shared = 1;'
    put lab/b.js 'console.log(shared);'
    lint 0 javascript
    put lab/b.js '' 'console.log(sharde);'
    lint 2 javascript
    assert_line "$output" "lab/a.js:1:.*'shared' .* never used.*"
    assert_line "$output" "lab/b.js:2:.*'sharde' is not defined.*"
}

@test "all Python is linted, and its source is type-checked" {
    put tests/e2e/t.py 'import os'
    lint 2 python
    assert_contains "$output" tests/e2e/t.py:1:
    put tests/e2e/t.py 'def untyped(x): return x'
    put docs/d.py 'def untyped(x): return x'
    lint 2 python
    assert_contains "$output" docs/d.py:1:
    assert_lacks "$output" t.py
}
