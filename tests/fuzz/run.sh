#!/bin/bash
# Usage: tests/fuzz/run.sh SECONDS [FUZZER...]
#
# Gives each fuzzer, or those named, that much processor time. `make fuzz` builds them. What they
# learn stays in build/tests/fuzz/corpus/ for the next run, and an input that fails in findings/.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly FUZZ=${BUILD:-build}/tests/fuzz

if ! [[ ${1-} =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: $0 SECONDS [FUZZER...]" >&2
    exit 2
fi
seconds=$1
shift
(($# > 0)) || set -- "$FUZZ"/seeds/*
trap 'jobs -p | xargs -r kill' EXIT

for name in "${@##*/}"; do
    log=$FUZZ/$name.log
    mkdir -p "$FUZZ/corpus/$name" "$FUZZ/findings"
    "$FUZZ/$name" -max_len=4096 -timeout=120 -print_final_stats=1 \
        -artifact_prefix="$FUZZ/findings/$name-" "$FUZZ/corpus/$name" "$FUZZ/seeds/$name" \
        >"$log" 2>&1 &

    # libFuzzer's own limit is by the clock, which on a busy machine says little.
    used=0
    while sleep 1 && now=$(ps -o cputimes= -p $!); do
        used=$((now))
        ((used < seconds)) || kill -USR1 $! 2>/dev/null || true
    done
    if ! wait $!; then
        tail -n 60 "$log" >&2
        echo "$name failed after $used s; $log has all that it printed." >&2
        exit 1
    fi
    echo "$name: nothing found in $used s and" \
        "$(sed -n 's/^stat::number_of_executed_units: *//p' "$log") inputs"
done
