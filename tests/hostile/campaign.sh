#!/bin/bash
# Usage: tests/hostile/campaign.sh [ENGINE...]
#
# Repeats the hostile tests with one seed after another, until each engine has made its exits.
# `make hostile` builds what they need.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly DEADLINE=1800
(($# > 0)) || set -- bochs qemu qemu-arm

for engine; do
    case $engine in
    qemu-arm) file=hostile-arm wanted=100000 scale=35 ;;
    qemu) file=hostile wanted=1000000 scale=200 ;;
    *) file=hostile wanted=1000000 scale=500 ;;
    esac
    total=0 seed=${HOSTILE_SEED:-1}
    while ((total < wanted)); do
        if ! output=$(ENGINE=$engine HOSTILE_SEED=$seed HOSTILE_SCALE=${HOSTILE_SCALE:-$scale} \
            timeout "$DEADLINE" bats --tap "tests/e2e/$file.bats" </dev/null 2>&1); then
            printf '%s\n' "$output" "$engine failed with HOSTILE_SEED=$seed." >&2
            exit 1
        fi
        counts=$(sed -n 's/^# seed [0-9]*: //p' <<<"$output")
        echo "$engine, seed $seed: $counts"
        total=$((total + ${counts%% *})) seed=$((seed + 1))
    done
    echo "$engine: $total exits with no host fault, hang or changed canary (observed)"
done
