# Scenarios of hostile guests and VMMs (tests/hostile/), and what must hold after any of them.
# `make hostile` sets HOSTILE_SEED and HOSTILE_SCALE, which multiplies the calm scenario's time.
# shellcheck disable=SC2034 # the tests use these names

SEED=${HOSTILE_SEED:-1}
SCALE=${HOSTILE_SCALE:-1}
ALWAYS_CALM=calm=1000000000
TIME_IS_UP='the guest or its VMM was still running at its time limit'

# The reasons that the scenario's guests ended with, one a line.
endings_of() {
    local log
    log=$(log_of "$1") || return
    sed -nE 's/^guest [0-9]+ on CPU [0-9]+: //p' <<<"$log" | grep . ||
        sed -nE 's/^scenario [0-9]+: //p' <<<"$log" | grep . ||
        fail "$1 did not end:" "$(recorded boot.err | tail -n 3)"
}

# assert_endings NAME PATTERN: every guest of that scenario ended so.
assert_endings() {
    local endings
    endings=$(endings_of "$1") || return
    assert_equal "$(grep -avxE -- "$2" <<<"$endings")" ''
}

# counted exits|calls
counted() {
    recorded boot.out | awk -v unit="$1" '$1 == "hostile:" && $3 == unit { sum += $2 }
                                          END { print sum + 0 }'
}

# For whoever reads the test's output, and for `make hostile`.
show_counts() {
    echo "# seed $SEED: $(counted exits) exits, $(counted calls) calls," \
        "$(wc -l <"$BATS_FILE_TMPDIR/names") scenarios" >&3
    (($(counted exits) > 0 && $(counted calls) > 0)) || fail 'nothing was counted'
}
