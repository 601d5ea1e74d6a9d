# A copy of the source, to break. It starts from what is built, so only the change is compiled.

load clone

copy_source() {
    make_clone
    cd "$CLONE" || return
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

# rebuild GOAL
rebuild() {
    in_clone make -s "$1" >make.log 2>&1 || fail "$(<make.log)"
}

# mutate FILE SED_EXPRESSION...: the build then has that fault, and no earlier one.
mutate() {
    edit "$@" && rebuild products && cp "$ROOT/$1" "$1"
}
