# A copy of the source tree and its build, in which a test can do as a user would.

make_clone() {
    export CLONE=$BATS_FILE_TMPDIR/clone
    mkdir -p "$CLONE/build"
    tar -c --format=posix -C "$ROOT" --anchored --exclude={./.git,./build,./scratch,"./${BUILD:-build}"} . |
        tar -x -C "$CLONE"
    tar -c --format=posix -C "$BUILT" --anchored --exclude={./tests,./obj/unit,'./*.img'} . |
        tar -x -C "$CLONE/build"
}

# Nothing of the make that runs the tests may reach a make in the clone.
in_clone() {
    env -C "$CLONE" -u MAKEFLAGS -u MAKELEVEL -u BUILD -u WERROR CHECK_TIMEOUT="$BOOT_TIMEOUT" "$@"
}
