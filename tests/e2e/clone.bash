# A copy of the source tree and its build, in which a test can do as a user would.

# TMPDIR may lie in either. So, as in the course, a folder that is marked as a copy is left out.
make_clone() {
    local pack=(tar -c --format=posix --exclude-tag-all=.airlock-copy --exclude='bats-run-*'
        --warning=no-cachedir --warning=no-file-changed --anchored)

    touch "$BATS_FILE_TMPDIR/.airlock-copy"
    export CLONE=$BATS_FILE_TMPDIR/clone
    mkdir -p "$CLONE/build"
    "${pack[@]}" -C "$ROOT" --exclude={./.git,./build,./scratch,"./${BUILD:-build}"} . |
        tar -x -C "$CLONE"
    "${pack[@]}" -C "$BUILT" --exclude={./tests,./obj/unit,'./*.img'} . |
        tar -x -C "$CLONE/build"
}

# Nothing of the make that runs the tests may reach a make in the clone.
in_clone() {
    env -C "$CLONE" -u MAKEFLAGS -u MAKELEVEL -u BUILD -u WERROR CHECK_TIMEOUT="$BOOT_TIMEOUT" "$@"
}
