#!/bin/sh
# Usage: make-initramfs.sh FOLDER >INITRAMFS
#
# Packs the busybox, the traffic program and the kernel modules in FOLDER. The archive is not
# compressed, since an emulator takes longer to expand it than to read it.
set -eu

folder=$(realpath "$1")
release=$(cat "$folder/release")
root=$(mktemp -d "$folder/root.XXXXXX")
trap 'rm -rf "$root"' EXIT
trap 'exit 130' INT TERM

install -m 755 "$(dirname "$0")/init.sh" "$root/init"
cd "$root"
chmod 755 .
mkdir -p bin dev etc mnt proc sys tmp "lib/modules/$release"
ln -s bin sbin
cp "$folder/busybox" "$folder/traffic" bin
for program in $(bin/busybox --list); do
    [ -e "bin/$program" ] || ln -s busybox "bin/$program"
done
cp "$folder"/*.ko "lib/modules/$release"
bin/busybox depmod -b . "$release"
find . | sort | bin/busybox cpio -o -H newc -R 0:0 2>/dev/null
