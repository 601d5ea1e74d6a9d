#!/bin/sh
# Usage: make-deb.sh BUILD VERSION FILE...
#
# Packs what install.sh installs as BUILD/airlock_VERSION_amd64.deb. It needs no root.
set -eu
umask 022

build=$1 version=$2
shift 2
package=$build/airlock_${version}_amd64.deb
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
root=$work/debian/airlock
library=$root/usr/lib/airlock

DESTDIR=$root PREFIX=/usr lab/packaging/install.sh "$build" "$@"
# dpkg keeps its own list. The file stays, since by it the program knows that it is installed.
: >"$library/installed-files"
mv "$root/usr/share/doc/airlock/LICENSE" "$root/usr/share/doc/airlock/copyright"
ln -s copyright "$root/usr/share/doc/airlock/LICENSE"
gzip -9n "$root/usr/share/man/man1/airlock.1"
# What runs inside the machine keeps its symbols, for --gdb.
strip "$library/airlock" "$library"/*.so

mkdir "$root/DEBIAN"
touch "$work/debian/control" # dpkg-shlibdeps insists on one
libraries=$(cd "$work" && dpkg-shlibdeps -O "$library/airlock" "$library"/*.so)

packages_of() {
    lab/packaging/need-packages.sh --list "$1" | sed 's/^/, /' | tr -d '\n'
}

arm_extras=
[ ! -d "$library/arm64" ] || arm_extras=', gdb-multiarch, qemu-system-arm, qemu-efi-aarch64'

cat >"$root/DEBIAN/control" <<END
Package: airlock
Version: $version
Architecture: amd64
Maintainer: ${DEBFULLNAME:-The Airlock authors} <${DEBEMAIL:-airlock@localhost}>
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}$(packages_of run)
Suggests: gdb, nasm$arm_extras
Section: education
Priority: optional
Description: small hypervisor that shows the VMSCAPE defences at work
 Airlock boots a guest in an emulator, lets it train the branch predictor
 against a user-space VMM, and shows which defence stops it on which CPU.
 It needs no hardware virtualization.
END
(cd "$root" && find usr -type f | sort | xargs -d '\n' md5sum) >"$root/DEBIAN/md5sums"

dpkg-deb --root-owner-group -Zgzip --build "$root" "$work/airlock.deb" >/dev/null
mv "$work/airlock.deb" "$package"
echo "Wrote $package. To install it: sudo apt install $(realpath "$package")"
