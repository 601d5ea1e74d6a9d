#!/bin/sh
# The first process of the Linux guest. It runs the words after `--` on the kernel's command line
# and ends the run with their status; without any, it starts a shell.

readonly EXIT_PORT=$((0xf4))

mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
modprobe -a virtio_pci virtio_blk virtio_net
ip link set lo up
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up

if [ $# -gt 0 ]; then
    "$@"
    status=$?
    [ $status = 0 ] ||
        printf '%b' "\\0$(printf %o $status)" | dd of=/dev/port bs=1 seek=$EXIT_PORT
    poweroff -f
fi

echo "Linux $(uname -r) is up. The network's far end is 10.0.2.2. End with poweroff."
echo '::respawn:/bin/cttyhack sh' >/etc/inittab
exec init
