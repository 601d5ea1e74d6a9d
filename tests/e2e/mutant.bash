# A copy of the source, to break. It starts from what is built, so only the change is compiled.
# An edit that finds nothing to change fails, so a mutant cannot turn harmless unnoticed.

load clone

copy_source() {
    make_clone && cd "$CLONE" || return
}

sources_in() {
    find "$1" -type f -regextype egrep \( -path "$1" -o -regex '.*\.([chS]|asm|inc|ld|mk)' \) | sort
}

# edit PLACE SED_EXPRESSION...: PLACE is a file, or a folder in which each expression changes
# exactly one source file. With a folder, the edit outlives a move of the code within it.
edit() {
    local expression file changed
    for expression in "${@:2}"; do
        changed=()
        while read -r file; do
            sed -E "$expression" "$file" | cmp -s - "$file" || changed+=("$file")
        done < <(sources_in "$1")
        ((${#changed[@]} == 1)) ||
            fail "$expression must change one file in $1, and changes: ${changed[*]:-none}" || return
        echo "${changed[0]}" >>"$BATS_FILE_TMPDIR/edited"
        sed -i -E "$expression" "${changed[0]}" || return
    done
}

# Undoes every edit so far that was made in the clone's own source, from its top folder.
restore() {
    local file
    [[ -e $BATS_FILE_TMPDIR/edited ]] || return 0
    while read -r file; do
        [[ ! -f $ROOT/$file ]] || cp "$ROOT/$file" "$CLONE/$file" || return
    done <"$BATS_FILE_TMPDIR/edited"
    rm "$BATS_FILE_TMPDIR/edited"
}

# rebuild GOAL...
rebuild() {
    local log
    log=$(in_clone make -s "$@" 2>&1) || fail "$log"
}

# mutate PLACE SED_EXPRESSION...: the build then has that fault, and no earlier one. It makes the
# goal $MUTANT_GOAL, or else `products`.
mutate() {
    cd "$CLONE" && restore && edit "$@" && rebuild "${MUTANT_GOAL:-products}"
}
