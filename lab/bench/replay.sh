#!/bin/bash
# Shows that replay is linear: one real trace, and the same events ten times over, each through the
# checker and all five profiles. Usage: bench-replay.sh BUILD_FOLDER
set -euo pipefail

built=$1
readonly RUNS=3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# lengthen TIMES: repeats the rounds after the first inside the one scenario.
lengthen() {
    awk -v times="$1" '
        NR <= 2      { print; next }
        $1 == "end"  { next }
        in_rounds    { rounds[++count] = $0; if ($3 == "round") last = count; next }
                     { print; events++; in_rounds = $3 == "round" }
        END {
            for (pass = 0; pass < times; pass++)
                for (i = 1; i <= last; i++)
                    print rounds[i]
            print "end", events + times * last
        }' "$scratch/recorded"
}

# The least CPU time of several runs, since other work can only add to it.
report() {
    local trace=$1 events run
    events=$(tail -n 1 "$trace" | cut -d' ' -f2)
    for ((run = 0; run < RUNS; run++)); do
        /usr/bin/time -o "$scratch/time" -f '%U %S %M' "$built/airlock" replay "$trace" >/dev/null
        cat "$scratch/time"
    done | awk -v events="$events" -v name="$2" '
        NR == 1 || $1 + $2 < seconds { seconds = $1 + $2; kib = $3 }
        END { printf "%-9s %10d %9.2f %17.1f %11d\n", name, events, seconds, events / seconds / 1e6, kib }'
}

printf '%-9s %10s %9s %17s %11s\n' measured events seconds 'million a second' 'memory, KiB'
for training in target history; do
    "$built/airlock" run "$built/guests/attacker.elf" --cmdline "training=$training" \
        --append flush=bhb-long --trace "$scratch/recorded" </dev/null 2>"$scratch/log" ||
        { cat "$scratch/log" >&2; exit 1; }
    for times in 40 400; do
        lengthen "$times" >"$scratch/trace"
        report "$scratch/trace" "$training"
    done
done
