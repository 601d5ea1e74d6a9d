# Finds the commands in a page, and runs them. docs/course/teaching.md gives the pages' conventions.
# shellcheck disable=SC2154 # common.bash sets $ROOT

# Prints "KIND TEXT" for each line of a fenced block, with continued lines joined and comments
# dropped; "block KIND" before each block; and "inline TEXT" for a command in running text.
items_of() {
    awk '/^ *```/ { inside = !inside; kind = $1; sub(/```/, "", kind)
                    if (inside) print "block", kind
                    next }
         inside && kind == "sh" { sub(/^ +/, ""); sub(/(^| +)#.*/, "")
                                  if (sub(/\\$/, "")) { start = start $0; next }
                                  if (start $0 != "") print "sh", start $0
                                  start = ""; next }
         inside && (kind == "text" || kind == "gdb") { print kind, $0; next }
         inside && /^ *(\$ )?(sudo )?(make|(build\/)?airlock) / { print "unmarked", $0 }
         inside { next }
         { count = split($0, parts, "`")
           for (i = 2; i < count; i += 2)
               if (parts[i] ~ /^(sudo )?(make|(build\/)?airlock) /) print "inline", parts[i] }' "$1"
}

# items KIND PAGE...
items() {
    local page
    for page in "${@:2}"; do
        items_of "$page" | sed -n "s/^$1 //p"
    done
}

map_rows() {
    sed -E '/^(#|$)/d; s/ +\| +/|/g' "$ROOT/tests/pages.map"
}

is_mapped() {
    local pattern
    while IFS='|' read -r pattern _; do
        # shellcheck disable=SC2053 # it is a pattern
        [[ ${1#build/} != $pattern ]] || return 0
    done < <(map_rows)
    return 1
}

# assert_shown OUTPUT LINE...: OUTPUT has these lines in this order. "..." stands for any text.
assert_shown() {
    local rest=$'\n'$1$'\n' line pattern
    for line in "${@:2}"; do
        # shellcheck disable=SC2016 # the dollar is one of the characters to escape
        pattern=$(sed -E 's/[][\\.*+?(){}|^$]/\\&/g; s/(\\\.){3}/.*/g' <<<"$line")
        rest=$(pattern=$pattern awk 'found; !found && $0 ~ "^" ENVIRON["pattern"] " *$" { found = 1 }
                               END { exit !found }' <<<"$rest") ||
            fail "the page shows \"$line\", but the output is:" "$1" || return
    done
}

# run_command RUNNER COMMAND: adds its output to $printed. One with --gdb is left waiting. A demo or
# a benchmark is slow and reads no file of a page's, so it runs only once for all pages.
run_command() {
    local kept
    kept=$BATS_FILE_TMPDIR/printed-$(md5sum <<<"${2#build/}")

    if is_mapped "$2"; then
        return
    elif [[ -e $kept && $2 =~ ^[a-z/]+\ (demo|bench) ]]; then
        printed+=$(<"$kept")$'\n'
    elif [[ $2 == *' --gdb'* ]]; then
        start_debugged debugged "$1" bash -c "$2 --timeout $BOOT_TIMEOUT"
    else
        "$1" bash -o pipefail -c "$2" &>"$kept.new" </dev/null ||
            fail "this failed: $2" "$(<"$kept.new")" || return
        mv "$kept.new" "$kept"
        printed+=$(<"$kept")$'\n'
    fi
}

# end_block: judges the block that has just been read.
end_block() {
    if [[ $block == gdb ]]; then
        printed=$(printf '%s\n' "${held[@]}" | attach_gdb) || fail "$printed" || return
        finish_debugged
        assert_recorded_status debugged 0
    elif [[ $block == text ]]; then
        assert_shown "$printed" "${held[@]}"
    fi
}

# run_page PAGE: in the clone. A text block shows the output of the block before it.
run_page() {
    local item text block='' printed='' held=() all
    mapfile -t all < <(items_of "$ROOT/$1" && echo 'block end')
    for item in "${all[@]}"; do
        text=${item#* }
        case ${item%% *} in
        block)
            end_block
            block=$text held=()
            [[ $block != sh ]] || printed=''
            ;;
        sh) run_command in_clone "$text" ;;
        text | gdb) held+=("$text") ;;
        esac
    done
}

help_examples() {
    local command
    for command in $(commands); do
        "$AIRLOCK" "$command" --help | sed -n 's/^  \(airlock .*\)/\1/p'
    done
}
