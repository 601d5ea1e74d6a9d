#!/usr/bin/env bats
# make install, make deb, the man page and --version.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load install

setup_file() {
    make_public_folder
    (umask 077 && make_in_source install PREFIX="$PUBLIC/my tools") >"$BATS_FILE_TMPDIR/install.out"
    if command -v dpkg-shlibdeps >/dev/null; then
        make_in_source deb
        export DEB
        DEB=$BUILT/$("$AIRLOCK" --version | tr ' ' _)_amd64.deb
        dpkg-deb --extract "$DEB" "$PUBLIC/package"
    fi
}

teardown_file() {
    rm -rf "$PUBLIC"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

needs_package() {
    [[ -n ${DEB-} ]] || skip 'this system has no dpkg-dev'
}

demo_runs_from() {
    as_user "$1" airlock demo --profile zen4 --rounds 12 --json --timeout "$BOOT_TIMEOUT" \
        >demo.json </dev/null
    assert_equal "$(cell demo.json zen4 target none)" steered
    assert_json demo.json '.checks | length == 12 and all(.passed)'
}

@test "installed from a clone, the demo runs for an ordinary user in another folder" {
    demo_runs_from "$PUBLIC/my tools/bin"
}

@test "unpacked from the package, likewise" {
    needs_package
    demo_runs_from "$PUBLIC/package/usr/bin"
}

@test "the package carries the arm64 port" {
    needs_package
    run -0 as_user "$PUBLIC/package/usr/bin" airlock run hello --engine qemu-arm </dev/null
    assert_line "$output" 'Hello from the guest'
    assert_contains "$(dpkg-deb --field "$DEB" Suggests)" qemu-system-arm
}

@test "the man page names every variable that the program reads" {
    local name
    for name in $(grep -rhoE '"AIRLOCK_[A-Z_]+"' "$ROOT/lab" | tr -d '"' | grep -vx AIRLOCK_SYSROOT); do
        assert_line "$(<"$BUILT/airlock.1")" ".B $name"
    done
}

@test "an installed copy looks for its files in its own folder only" {
    cp -a "$PUBLIC/my tools" moved
    run -0 moved/bin/airlock doctor
    rm moved/lib/airlock/vmm.elf
    run -2 moved/bin/airlock run hello
    assert_contains "$output" "cannot read $(pwd -P)/moved/lib/airlock/vmm.elf"
}

@test "an installed copy gives advice that needs no Makefile" {
    cp -a "$PUBLIC/my tools" moved
    rm -r moved/lib/airlock/arm64
    run -0 moved/bin/airlock doctor
    assert_lacks "$output" '`make'
    run -2 moved/bin/airlock bench linux
    assert_contains "$output" "only from a clone of Airlock's source"
    run -1 env PATH=/nowhere moved/bin/airlock doctor
    assert_contains "$output" 'cannot run yet: install what is named above'
    assert_lacks "$output" '`make'
    run -2 moved/bin/airlock run hello --engine nested-svm
    assert_contains "$output" "only from a clone of Airlock's source"
    rm moved/lib/airlock/vmm.elf
    run -1 moved/bin/airlock doctor
    assert_line "$output" '.*/vmm.elf is missing: install Airlock again\.'
    assert_lacks "$output" '`make'
}

@test "so does the package, whose files make uninstall leaves to dpkg" {
    needs_package
    run -0 "$PUBLIC/package/usr/bin/airlock" doctor
    assert_contains "$output" clone
    assert_lacks "$output" '`make'
    run -2 make_in_source uninstall DESTDIR="$PUBLIC/package" PREFIX=/usr
}

@test "make install says when the folder is not on the path" {
    assert_contains "$(recorded install.out)" "Add $PUBLIC/my tools/bin to your PATH"
}

@test "DESTDIR stages the files, and none names it" {
    make_in_source install DESTDIR="$PWD/stage"
    assert_equal "$(ls stage/usr)" local
    assert_equal "$(readlink stage/usr/local/bin/airlock)" ../lib/airlock/airlock
    [[ -s stage/usr/local/share/man/man1/airlock.1 ]]
    [[ -s stage/usr/local/share/doc/airlock/docs/commands.md ]]
    [[ -s stage/usr/local/lib/airlock/guests/hello.elf64 ]]
    run -1 grep -rlF "$PWD/stage" stage
}

@test "make uninstall removes what was installed, and nothing else" {
    make_in_source install DESTDIR="$PWD/stage" PREFIX=/opt
    touch stage/opt/bin/other stage/opt/lib/airlock/guests/mine.elf
    make_in_source install DESTDIR="$PWD/stage" PREFIX=/opt
    make_in_source uninstall DESTDIR="$PWD/stage" PREFIX=/opt
    assert_equal "$(find stage ! -type d | sort | xargs)" \
        'stage/opt/bin/other stage/opt/lib/airlock/guests/mine.elf'
    run -2 make_in_source uninstall DESTDIR="$PWD/stage" PREFIX=/opt
    assert_contains "$output" 'is not installed under'
}

@test "a PREFIX that is relative, or cannot be written, is refused" {
    run -2 make_in_source install DESTDIR="$PWD/" PREFIX=here
    assert_contains "$output" 'PREFIX must be an absolute path'
    touch file
    run -2 make_in_source install PREFIX="$PWD/file"
    assert_contains "$output" "Cannot write to $PWD/file/bin"
}

@test "the package depends on the emulators and the libraries, and its files are root's" {
    local package depends
    needs_package
    depends=$(dpkg-deb --field "$DEB" Depends | tr , '\n')
    for package in libc6 libjansson4 bochs bochs-term ovmf mtools qemu-system-x86; do
        assert_line "$depends" " ?$package( .*)?"
    done
    assert_contains "$(dpkg-deb --field "$DEB" Suggests)" nasm
    assert_equal "$(dpkg-deb --contents "$DEB" | awk '{ print $2 }' | sort -u)" root/root
    dpkg-deb --control "$DEB" control
    (cd "$PUBLIC/package" && md5sum --quiet --check "$OLDPWD/control/md5sums")
    gzip -t "$PUBLIC/package/usr/share/man/man1/airlock.1.gz"
}

@test "--version names the release, as the man page does" {
    run -0 "$AIRLOCK" --version
    assert_line "$output" 'airlock [0-9]+\.[0-9]+\.[0-9]+'
    assert_contains "$(head -n 1 "$BUILT/airlock.1")" "$output"
}

@test "every command's --help has an example" {
    local command
    for command in $(commands); do
        assert_line "$("$AIRLOCK" "$command" --help)" "  airlock $command( .*)?"
    done
}

@test "the man page formats without a warning, and has every word of every --help" {
    local command line page
    run -0 --separate-stderr groff -man -ww -Tascii -P-cbou -rLL=500n "$BUILT/airlock.1"
    assert_equal "$stderr" ''
    page=$(tr -s ' \n' ' ' <<<"$output")
    assert_contains "$(commands)" doctor
    for command in $(commands); do
        while read -r line; do
            assert_contains "$page" "$line"
        done < <("$AIRLOCK" "$command" --help | sed 's/^Usage://; s/^  #//; s/`//g' | tr -s ' ')
    done
}

@test "a file in this folder wins over the sample guest of its name" {
    echo text >hello
    run -2 "$AIRLOCK" run hello
    assert_contains "$output" 'hello cannot be the guest'
    run -2 "$AIRLOCK" run absent
    assert_contains "$output" 'cannot read absent'
}
