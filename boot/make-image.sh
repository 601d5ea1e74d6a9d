#!/bin/sh
# Writes a GPT disk image with one EFI system partition, holding the given files in \EFI\BOOT.
# Usage: make-image.sh IMAGE FILE...
set -eu

image=$1
shift

# FAT32, which every firmware reads, needs at least 33 MiB.
partition_sectors=$((62 * 2048))
PATH=$PATH:/usr/sbin:/sbin

rm -f "$image"
truncate -s 64M "$image"
printf 'label: gpt\nstart=2048, size=%d, type=uefi, name=Airlock\n' "$partition_sectors" |
    sfdisk --quiet --no-reread --no-tell-kernel "$image"
mformat -i "$image@@1M" -F -v AIRLOCK -T "$partition_sectors" -H 2048 -h 64 -s 32 ::
mmd -i "$image@@1M" ::/EFI ::/EFI/BOOT
mcopy -i "$image@@1M" "$@" ::/EFI/BOOT/
