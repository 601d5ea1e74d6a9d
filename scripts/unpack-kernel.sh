#!/bin/sh
# Usage: unpack-kernel.sh FOLDER
#
# Downloads Debian's current kernel and leaves its image and KVM's modules in FOLDER. It installs
# nothing, and needs no privilege.
set -eu

# The flavour for virtual machines has few drivers and light compression, so it boots soonest.
readonly META_PACKAGE=linux-image-cloud-amd64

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

download() {
    package=$(apt_tool apt-cache depends "$META_PACKAGE" 2>/dev/null |
        sed -n 's/^ *Depends: \(linux-image-[^ ]*\)$/\1/p' | head -n 1)
    [ -n "$package" ] && (cd "$work" && apt_tool apt-get -qq download "$package")
}

# The system's lists may be empty, or name a kernel that has left the mirror, and only root can
# renew them.
fetch_private_lists() {
    mkdir -p "$work/lists/partial" "$work/cache"
    apt_tool apt-get -qq update || echo "apt-get update failed; trying with what it fetched." >&2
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
    # This drops the signature too. To check both would take an emulator seconds at every boot.
    "${OBJCOPY:-objcopy}" --remove-section=.BTF "$work/result/$1.ko"
}

# Takes a module and all that it depends on, and prints their files in the order for loading.
take_with_dependencies() (
    take_module "$1"
    for needed in $(tr '\0' '\n' <"$work/result/$1.ko" | sed -n 's/^depends=//p' | tr , ' '); do
        take_with_dependencies "$needed"
    done
    echo "$1.ko"
)

[ $# -eq 1 ] || stop "Usage: $0 FOLDER"
command -v apt-get >/dev/null ||
    stop "The nested engines boot Debian's kernel, and this system has no apt-get to fetch it."

mkdir -p "$(dirname "$1")"
work=$(mktemp -d "$(realpath "$1").XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

download || { fetch_private_lists && download; } ||
    stop "Cannot download Debian's package $META_PACKAGE, which the nested engines boot."
dpkg-deb -x "$work"/*.deb "$work/root"

mkdir "$work/result"
cp "$work"/root/boot/vmlinuz-* "$work/result/vmlinuz"
for module in kvm-intel kvm-amd; do
    take_with_dependencies "$module" >"$work/result/$module.order"
done

# The image comes last, since make takes it as the sign that all is there.
mkdir -p "$1"
mv "$work"/result/*.ko "$work"/result/*.order "$1"
mv "$work/result/vmlinuz" "$1"
echo "Unpacked $package into $1."
