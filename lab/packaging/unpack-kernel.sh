#!/bin/sh
# Usage: unpack-kernel.sh [--strip] FOLDER PACKAGE MODULE...
#
# Leaves in FOLDER the image of the kernel that Debian's PACKAGE stands for, its release in the file
# `release`, and the modules with all that they need. MODULE.order lists those in the order for loading.
set -eu

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Writes NAME.ko, uncompressed, into the result.
take_module() {
    file=$(find "$work/root" -name "$1.ko*" | head -n 1)
    case $file in
    *.ko) cat "$file" ;;
    *.ko.xz) xz -dc "$file" ;;
    *.ko.zst) zstd -qdc "$file" ;;
    *.ko.gz) gzip -dc "$file" ;;
    *) stop "The package $package has no module $1 in a form that this script knows." ;;
    esac >"$work/result/$1.ko"
    # This drops the signature too. To check both would take an emulator seconds for a large module.
    if $strip; then
        "${OBJCOPY:-objcopy}" --remove-section=.BTF "$work/result/$1.ko"
    fi
}

# Takes a module and all that it depends on, and prints their files in the order for loading.
take_with_dependencies() (
    ! grep -qs "/$1.ko\$" "$modules/modules.builtin" || exit 0
    take_module "$1"
    for needed in $(tr '\0' '\n' <"$work/result/$1.ko" | sed -n 's/^depends=//p' | tr , ' '); do
        take_with_dependencies "$needed"
    done
    echo "$1.ko"
)

strip=false
if [ "${1-}" = --strip ]; then
    strip=true
    shift
fi
[ $# -ge 3 ] || stop "Usage: $0 [--strip] FOLDER PACKAGE MODULE..."
folder=$1 package=$2
shift 2

mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$(realpath "$folder").XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

"$(dirname "$0")/unpack-package.sh" "$package" "$work/root"
modules=$(dirname "$(find "$work/root" -name modules.builtin | head -n 1)")

mkdir "$work/result"
cp "$work"/root/boot/vmlinuz-* "$work/result/vmlinuz"
basename "$modules" >"$work/result/release"
for module; do
    take_with_dependencies "$module" >"$work/result/$module.order"
done

# The image comes last, since make takes it as the sign that all is there.
mkdir -p "$folder"
mv "$work"/result/*.ko "$work"/result/*.order "$work/result/release" "$folder"
mv "$work/result/vmlinuz" "$folder"
echo "Unpacked Linux $(cat "$folder/release") into $folder."
