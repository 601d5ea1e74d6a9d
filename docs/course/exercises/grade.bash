# Grading. The student's copy is built and booted; its trace is judged by this tree's checker and
# model, which the student's edits cannot have touched.
# shellcheck disable=SC2154 # course.sh sets $work

CHECK_TIMEOUT=${CHECK_TIMEOUT:-60}
ENGINE_NAME=qemu
PROGRAM=$(realpath -m "$BUILD/airlock")
# shellcheck disable=SC2034 # for the exercises
GUESTS=$(realpath -m "$BUILD/guests")

pass() {
    echo "  ok    $1"
}

# flunk WHAT HINT [DETAIL]
flunk() {
    echo "  FAIL  $1"
    [[ -z ${3-} ]] || awk '{ print "        " $0 }' <<<"$3"
    printf '\nHint: %s\n' "$(tr -s ' \n' ' ' <<<"$2")" | fold -s -w 80 | sed 's/ $//'
    exit 1
}

build_work() {
    local log
    rm -f "$work"/check.*
    # Nothing of the make that runs this may reach that one.
    log=$(env -u MAKEFLAGS make -s -C "$work" -j"$(nproc)" BUILD=build WERROR= "${GOALS[@]}" 2>&1) ||
        flunk 'it builds' "Mend the first error. Its file is under $work/." \
            "$(grep -vE '^  [A-Z0-9]+ +build/' <<<"$log" | head -n 30)"
    grep -E 'warning:' <<<"$log" || :
    pass 'it builds'
}

# boot SCENARIO...: each is a line of an airlock.cfg. Leaves check.out, .log, .trace and .json.
boot() {
    local status=0
    printf '[scenario] %s\n' "$@" >"$work/check.cfg"
    rm -f "$work/check.trace"
    "$work/build/airlock" run --config "$work/check.cfg" --engine "$ENGINE_NAME" \
        --timeout "$CHECK_TIMEOUT" --trace "$work/check.trace" \
        </dev/null >"$work/check.out" 2>"$work/check.log" || status=$?
    boot_status=$status
    "$PROGRAM" replay "$work/check.trace" --json >"$work/check.json" 2>/dev/null || :
}

# attack PROFILE TRAINING OPTIONS: the scenario for one cell of the matrix.
attack() {
    echo "guest=\"$GUESTS/attacker.elf\" mem=5 cmdline=training=$2 profile=$1 $3"
}

# expect_clean_end WHAT HINT: every guest exited with 0.
expect_clean_end() {
    local hint=$2
    ! grep -q 'timed out after' "$work/check.log" ||
        hint="Look for a loop that never ends. If this machine is just slow, allow more seconds,
              as in \`make check N=$N CHECK_TIMEOUT=600\`."
    ((boot_status == 0)) || flunk "$1" "$hint" "$(tail -n 5 "$work/check.out"
        grep -E '^airlock: scenario [0-9]+:' "$work/check.log" | grep -vm1 'status 0$' ||
            tail -n 1 "$work/check.log")"
    pass "$1"
}

# figure FILTER: from the replay's JSON.
figure() {
    jq -r "$1" "$work/check.json"
}

# expect WHAT FILTER HINT [DETAIL]
expect() {
    [[ $(figure "$2") == true ]] || flunk "$1" "$3" "${4-}"
    pass "$1"
}

# expect_checker NUMBER WHAT HINT: the checker passes that scenario, counted from 1.
expect_checker() {
    local check=".checks[$1 - 1]"
    expect "observed: $2" "$check.passed" "$3" "$(figure "$check.objection")"
}

# expect_verdict NUMBER VERDICT WHAT HINT
expect_verdict() {
    local cell="first(.cells[] | select(.scenario == $1))"
    expect "modelled: $3" "$cell.verdict == \"$2\"" "$4" \
        "$(figure "$cell | \"it is \(.verdict), with advantage \(.advantage)\"")"
}
