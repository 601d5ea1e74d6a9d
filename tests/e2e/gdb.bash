# Runs gdb against `airlock run --gdb`, as a user would from a second terminal.

# start_debugged NAME COMMAND...: records it in the background, and waits until it asks for gdb.
start_debugged() {
    local log=$BATS_FILE_TMPDIR/$1.err
    : >"$log"
    record "$@" </dev/null 3>&- &
    debugged=$!
    until gdb_command=$(grep -m1 '^    gdb' "$log"); do
        kill -0 "$debugged" 2>/dev/null || fail "it did not wait for gdb:" "$(<"$log")" || return
        sleep 0.1
    done
}

# Types standard input into gdb. An error ends that input, and the status shows it.
attach_gdb() {
    local typed
    typed=$(mktemp)
    cat >"$typed"
    timeout "$BOOT_TIMEOUT" sh -c "$gdb_command -nx -batch -x $typed" 2>&1
}

finish_debugged() {
    wait "$debugged"
}
