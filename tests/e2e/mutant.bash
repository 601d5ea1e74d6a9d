# A copy of the source, to break. It starts from what is built, so only the change is compiled.

copy_source() {
    mkdir -p "$BATS_FILE_TMPDIR/source"
    cd "$BATS_FILE_TMPDIR/source" || return
    find "$ROOT" -mindepth 1 -maxdepth 1 ! -name '.*' ! -name build ! -path "$BUILT" \
        -exec cp -a {} . ';'
    mkdir build
    cp -a "$BUILT"/{obj,include} build
}

# edit FILE SED_EXPRESSION...
edit() {
    local file=$1 expression
    for expression in "${@:2}"; do
        sed -E "$expression" "$file" >mutated
        ! cmp -s "$file" mutated || fail "$expression no longer changes $file" || return
        mv mutated "$file"
    done
}

# rebuild GOAL. Nothing of the make that runs the tests may reach this one.
rebuild() {
    env -u MAKEFLAGS make -s BUILD=build WERROR= "$1" >make.log 2>&1 || fail "$(<make.log)"
}

# mutate FILE SED_EXPRESSION...: the build then has that fault, and no earlier one.
mutate() {
    edit "$@" && rebuild products && cp "$ROOT/$1" "$1"
}
