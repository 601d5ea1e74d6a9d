#!/bin/sh
# Usage: need-packages.sh [--check | --list] GROUP...
#
# Installs the groups' missing Debian packages: at once as root, else after asking. With --check,
# with nobody to ask, or on another system, it names them and fails. --list prints them all.
set -eu

# GROUP PACKAGE SIGN. The sign is a program or header by which the package is recognised if it did
# not come from Debian. Those with none are firmware and plug-ins, which other systems package in
# other ways; there `airlock doctor` looks for them.
packages() {
    cat <<END
build make            make
build gcc             ${CC:-cc}
build libc6-dev       stdio.h
build binutils        objcopy
build nasm            ${NASM:-nasm}
build gnu-efi         efi/efi.h
build libjansson-dev  jansson.h
build libarchive-dev  archive.h
run   ovmf
run   bochs           bochs
run   bochs-term
run   bochsbios
run   vgabios
run   mtools          mformat
run   qemu-system-x86 qemu-system-x86_64
arm   gcc-aarch64-linux-gnu ${ARM_PREFIX:-aarch64-linux-gnu-}gcc
arm   qemu-system-arm qemu-system-aarch64
arm   qemu-efi-aarch64
arm   mtools          mformat
nested xz-utils       xz
nested zstd           zstd
test  libcmocka-dev   cmocka.h
test  bats            bats
test  jq              jq
test  spin            spin
test  cpuid           cpuid
test  chromium        chromium
test  chromium-driver chromedriver
test  python3-selenium
test  procps          pgrep
test  bsdutils        script
image fdisk           sfdisk
image mtools          mformat
course jq             jq
course gdb            gdb
course patch          patch
test  patch           patch
deb   dpkg-dev        dpkg-shlibdeps
test  dpkg-dev        dpkg-shlibdeps
test  gdb             gdb
test  gdb-multiarch   gdb-multiarch
test  groff-base      groff
test  git             git
fuzz  clang           clang
fuzz  libclang-rt-dev
coverage gcovr        gcovr
bench time            /usr/bin/time
lint  clang-format    clang-format
lint  clang-tidy      clang-tidy
lint  eslint          eslint
lint  mypy            mypy
lint  pyflakes3       pyflakes3
lint  shellcheck      shellcheck
END
}

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

exists() {
    command -v "$1" >/dev/null
}

is_debian() {
    exists dpkg-query && exists apt-get
}

is_present() {
    if is_debian && dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
    then
        return 0
    fi
    case $2 in
    '') ! is_debian ;;
    *.h) echo "#if !__has_include(<$2>)
#error
#endif" | ${CC:-cc} -E - >/dev/null 2>&1 ;;
    *) exists "${2%% *}" ;;
    esac
}

missing_from() {
    packages | while read -r group package sign; do
        if [ "$group" = "$1" ] && ! is_present "$package" "$sign"; then
            printf ' %s' "$package"
        fi
    done
}

# The arguments, if any, are the command that gives root's rights.
install_missing() {
    # One broken source in the user's list need not stop an installation from the others.
    "$@" apt-get update || echo "apt-get update failed; trying with the lists at hand." >&2
    # shellcheck disable=SC2086 # one word for each package
    "$@" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
}

if [ "${1-}" = --list ]; then
    shift
    for wanted; do
        packages | awk -v group="$wanted" '$1 == group { print $2 }'
    done
    exit
fi

check_only=false
if [ "${1-}" = --check ]; then
    check_only=true
    shift
fi
[ $# -gt 0 ] || stop "Usage: $0 [--check] GROUP..."

missing=
for wanted; do
    packages | grep -q "^$wanted " || stop "There is no group of packages named \"$wanted\"."
    missing=$missing$(missing_from "$wanted")
done
[ -n "$missing" ] || exit 0

echo "Airlock needs these Debian packages:$missing" >&2
is_debian || stop "This system has no apt-get: install its own packages for them, then try again."

by_hand="As root, run: apt-get update && apt-get install --no-install-recommends$missing"
if $check_only; then
    stop "$by_hand" "Or run \`make demo\`, which installs them."
elif [ "$(id -u)" = 0 ]; then
    install_missing
elif [ -t 0 ] && exists sudo; then
    printf 'Install them with sudo? [y/N] ' >&2
    read -r answer || answer=
    case $answer in
    [yY] | [yY][eE][sS]) install_missing sudo ;;
    *) stop "$by_hand" ;;
    esac
else
    stop "$by_hand"
fi
