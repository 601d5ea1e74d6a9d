#!/bin/bash
# Usage: N=NUMBER course.sh exercise|check|solution|needs|goals
#
# Sets up an exercise in $SCRATCH/$N, grades it, prints a solution, or names the groups of packages
# or the goals of make that it needs. docs/course/teaching.md says what an exercise's file defines.
set -euo pipefail
cd "$(dirname "$0")/../../.."

# shellcheck disable=SC2034 # for the exercises
ROOT=$PWD
BUILD=${BUILD:-build}
SCRATCH=${SCRATCH:-scratch}

stop() {
    printf '%s\n' "$@" >&2
    exit 2
}

# shellcheck source=docs/course/exercises/edit.bash
source docs/course/exercises/edit.bash
# shellcheck source=docs/course/exercises/grade.bash
source docs/course/exercises/grade.bash

list_exercises() {
    local file
    for file in docs/course/exercises/[0-9]*.bash; do
        file=${file##*/}
        echo "  N=${file%%-*}  $(sed -n '1s/^# //p' "docs/course/exercises/$file")"
    done
}

load_exercise() {
    local files=(docs/course/exercises/"${N-}"-*.bash)
    [[ ${N-} =~ ^[0-9]+$ && -f ${files[0]} ]] ||
        stop "Choose an exercise, as in \`make exercise N=1\`:" "$(list_exercises)" \
            "To run Airlock's own tests, use \`make test\`."
    title=$(sed -n '1s/^# //p' "${files[0]}")
    lesson=$(echo docs/course/"$N"-*.md)
    work=$SCRATCH/$N
    # shellcheck source=/dev/null
    source "${files[0]}"
}

# TMPDIR and SCRATCH may lie inside what is copied. So a folder with this file in it is left out.
COPY_MARK=.airlock-copy

# copy_into FOLDER PATH...: status 1 from tar says only that something, such as TMPDIR, was in use.
copy_into() {
    mkdir -p "$1"
    touch "$1/$COPY_MARK"
    { tar -c --format=posix --exclude-tag-all="$COPY_MARK" --warning=no-cachedir \
        --warning=no-file-changed "${@:2}" || (($? == 1)); } | tar -x -C "$1"
}

# new_draft FOLDER: it is removed at the end.
new_draft() {
    draft=$(mktemp -d "$(realpath "$1")/.draft-XXXXXX")
    touch "$draft/$COPY_MARK"
}

# copy_buildable FOLDER: what a build needs, and so no solution.
copy_buildable() {
    copy_into "$1" Makefile ./*.mk .clang-format abi boot guest hv lab lib vmm-user
}

# With these, the first check compiles only what has changed. They name their folder inside.
copy_objects() {
    [[ $BUILD == build && -d build/obj ]] || return 0
    copy_into "$1" --exclude=build/obj/unit build/obj build/include
}

require_files() {
    local file
    for file in "${FILES[@]}"; do
        [[ -f $file ]] || stop "Exercise $N cannot be set up: there is no $file. Please report this."
    done
}

exercise() {
    if [[ -e $work ]]; then
        echo "$work is there already, and stays as it is. To start again, move or delete it."
    else
        mkdir -p "$SCRATCH"
        new_draft "$SCRATCH"
        copy_buildable "$draft/source"
        copy_objects "$draft/source"
        edit_in "$draft/source" start
        edit_in "$draft/source" require_files
        mv -T "$draft/source" "$work"
    fi
    printf '\nExercise %s: %s\n' "$N" "$title"
    printf '  Read   %s\n' "$lesson"
    printf '  Edit   %s\n' "${FILES[@]/#/$work/}"
    printf '  Then   make check N=%s\n' "$N"
}

check() {
    [[ -d $work ]] || stop "There is no $work yet: run \`make exercise N=$N\` first."
    echo "Exercise $N: $title"
    build_work
    grade
    echo "Passed. The trace is $work/check.trace."
}

solution() {
    new_draft "${TMPDIR:-/tmp}"
    copy_buildable "$draft/start"
    copy_buildable "$draft/solved"
    edit_in "$draft/start" start
    edit_in "$draft/solved" solve
    cd "$draft"
    diff -ruN start solved | sed -E '/^diff /d; s/^((---|\+\+\+) [^\t]*)\t.*/\1/' || (($? == 1))
}

needs() {
    echo "${NEEDS[*]}"
}

goals() {
    echo "${GOALS[*]}"
}

# An exercise may leave these as they are. Most solutions are the real code.
FILES=()
NEEDS=()
GOALS=(products)
start() { :; }
solve() { :; }

draft=
trap 'rm -rf "$draft"' EXIT
trap 'exit 130' INT TERM

case ${1-} in
exercise | check | solution | needs | goals) ;;
*) stop "Usage: N=NUMBER $0 exercise|check|solution|needs|goals" ;;
esac
load_exercise
"$1"
