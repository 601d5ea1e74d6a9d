#!/bin/bash
# Usage: tests/coverage/run.sh [FILE[:ENGINE]...]
#
# Runs tests against the programs that `make coverage` has built, and counts the lines that ran.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly LEAST_PERCENT=90
# What these reach beyond the unit tests, they reach at the least cost.
readonly END_TO_END=(command-line policy profiles clean-failure paths:qemu gdb native bench:qemu
    visual idle audit audit-failures audit-kvm expect calibrate try smt)

built=$(cd "${BUILD:-build}" && pwd)
counted=$built/coverage
(($# > 0)) || set -- tests/unit/*.c "${END_TO_END[@]}"

# The lab finds its files beside itself.
for path in "$built"/* "$built"/tests/*; do
    link=$counted/${path#"$built"/}
    [[ $path == "$counted" || -e $link ]] || ln -s "$path" "$link"
done

find "$counted/obj" -name '*.gcda' -delete
status=0
BUILD=$counted AIRLOCK_SLOW_TESTS=1 tests/run.sh "$@" || status=$?

mkdir -p "$counted/report"
gcovr --root . --exclude tests/ --sort-uncovered --txt --html-details "$counted/report/index.html" \
    --fail-under-line "$LEAST_PERCENT" "$counted/obj" || {
    echo "The count failed, or is below $LEAST_PERCENT%." >&2
    status=1
}
echo "$counted/report/index.html shows each line."
exit "$status"
