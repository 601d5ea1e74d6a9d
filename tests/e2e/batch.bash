# A boot is slow, so a file's setup_file lists its scenarios and boots them all at once. Its tests
# then look up each scenario by name.

section() {
    local word line=$1
    shift
    for word; do
        line+=" \"${word//\"/\"\"}\""
    done
    echo "$line" >>"$BATS_FILE_TMPDIR/airlock.cfg"
}

# scenario NAME WORD...: the words are those of airlock.cfg, without their quotes.
scenario() {
    echo "$1" >>"$BATS_FILE_TMPDIR/names"
    section '[scenario]' "${@:2}"
}

# beside WORD...: a further guest in that scenario.
beside() {
    section '[guest]' "$@"
}

# boot_scenarios [OPTION...]: records the run as "boot".
boot_scenarios() {
    record boot run_on_engine --timeout "$BOOT_TIMEOUT" --config "$BATS_FILE_TMPDIR/airlock.cfg" "$@"
}

number_of() {
    grep -nxF -- "$1" "$BATS_FILE_TMPDIR/names" | cut -d: -f1 | grep . ||
        fail "there is no scenario $1"
}

# What standard error said between the end of the scenario before and the end of this one.
log_of() {
    local number
    number=$(number_of "$1") || return
    recorded boot.err | awk -v wanted="$number" '
        ended + 1 == wanted         { sub(/^airlock: /, ""); print }
        /^(airlock: )?scenario [0-9]+: / { ended++ }'
}

# assert_ending NAME PATTERN
assert_ending() {
    assert_line "$(log_of "$1")" "scenario $(number_of "$1"): $2" ||
        fail "the run ended with:" "$(recorded boot.err | tail -n 3)"
}
