#!/bin/sh
# Usage: unpack-package.sh PACKAGE FOLDER
#
# Downloads a Debian package and leaves its files in FOLDER. It installs nothing, and needs no
# privilege.
set -eu

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

# apt_tool PROGRAM ARGUMENT...: with the private package lists, once there are any.
apt_tool() {
    program=$1
    shift
    if [ -d "$work/lists" ]; then
        set -- -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" "$@"
    fi
    "$program" -o "APT::Sandbox::User=$(id -un)" "$@"
}

# A kernel's package without a version is empty, and depends on the current one.
download() {
    kernel=$(apt_tool apt-cache depends "$package" 2>/dev/null |
        sed -n 's/^ *Depends: \(linux-image-[^ ]*\)$/\1/p' | head -n 1)
    (cd "$work" && apt_tool apt-get -qq download "${kernel:-$package}")
}

# The system's lists may be empty, or name a kernel that has left the mirror, and only root can
# renew them.
fetch_private_lists() {
    mkdir -p "$work/lists/partial" "$work/cache"
    apt_tool apt-get -qq update || echo "apt-get update failed; trying with what it fetched." >&2
}

[ $# -eq 2 ] || stop "Usage: $0 PACKAGE FOLDER"
package=$1
command -v apt-get >/dev/null ||
    stop "This needs Debian's package $package, and this system has no apt-get to fetch it."

work=$(mktemp -d "$(realpath "$2").XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

download || { fetch_private_lists && download; } || stop "Cannot download Debian's package $package."
dpkg-deb -x "$work"/*.deb "$2"
