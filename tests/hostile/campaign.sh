#!/bin/bash
# Usage: tests/hostile/campaign.sh [ENGINE...]
#
# Repeats the hostile tests with one seed after another, until each engine has made its exits.
# `make hostile` builds what they need.
set -euo pipefail
cd "$(dirname "$0")/../.."

source tests/e2e/engines.bash

readonly DEADLINE=1800
(($# > 0)) || set -- bochs qemu qemu-arm

export ENGINE
for ENGINE; do
    file=hostile wanted=1000000 scale=200
    engine_can quick || scale=500
    engine_can x86 || file=hostile-arm wanted=100000 scale=35
    total=0 seed=${HOSTILE_SEED:-1}
    while ((total < wanted)); do
        if ! output=$(HOSTILE_SEED=$seed HOSTILE_SCALE=${HOSTILE_SCALE:-$scale} \
            timeout "$DEADLINE" bats --tap "tests/e2e/$file.bats" </dev/null 2>&1); then
            printf '%s\n' "$output" "$ENGINE failed with HOSTILE_SEED=$seed." >&2
            exit 1
        fi
        counts=$(sed -n 's/^# seed [0-9]*: //p' <<<"$output")
        echo "$ENGINE, seed $seed: $counts"
        total=$((total + ${counts%% *})) seed=$((seed + 1))
    done
    echo "$ENGINE: $total exits with no host fault, hang or changed canary (observed)"
done
