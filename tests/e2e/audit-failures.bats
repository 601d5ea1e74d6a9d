#!/usr/bin/env bats
# What `airlock audit` says of a kernel that it cannot audit.

load common
load audit

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export TMPDIR=$PWD/scratch
    mkdir scratch
}

# refused STATUS TEXT ARGUMENT...
refused() {
    run "-$1" "$AIRLOCK" audit --timeout 120 "${@:3}"
    assert_contains "$output" "$2"
    assert_equal "$(ls scratch)" ''
}

# The emulator notes its process's number, which must be gone afterwards.
refused_after_boot() {
    with_qemu_after "echo \$\$ >'$PWD/emulator'" refused "$@"
    assert_contains "$output" "the kernel's console ended with:"
    [[ -s emulator && ! -e /proc/$(<emulator) ]]
}

@test "a file that is no kernel" {
    echo 'not a kernel' >text
    : >empty
    head -c 100000 "$DEBIAN/vmlinuz" >short
    refused 2 'cannot read missing: No such file' --kernel missing
    refused 2 'text is no kernel: give a bzImage' --kernel text
    refused 2 'empty holds no kernel' --kernel empty
    refused 2 'hv.elf is no kernel: give a bzImage (not vmlinux)' --kernel "$BUILT/hv.elf"
    refused 2 'cannot boot short: it is cut off' --kernel short
}

@test "a package that is cut off, or that lacks the image" {
    make_package whole.deb
    rm whole.deb.files/boot/*
    dpkg-deb -Zgzip -z1 --build whole.deb.files modules.deb
    refused 2 'modules.deb holds no kernel' --kernel modules.deb
    head -c 3000000 whole.deb >half.deb
    refused 2 'cannot unpack half.deb: ' --kernel half.deb
}

@test "a tree with no kernel, or with two" {
    install_tree tree
    refused 2 'tree/lib holds no kernel' --kernel tree/lib
    cp "$DEBIAN/vmlinuz" tree/boot/vmlinuz-older
    refused 2 'tree holds several kernels: name one' --kernel tree
}

@test "modules are found from the image of an install tree, and a missing one is named" {
    install_tree tree
    rm tree/lib/modules/*/kernel/kvm.ko.zst
    refused 2 "the module kvm-amd needs kvm, which is not among those of Linux $RELEASE" \
        --kernel tree/boot/vmlinuz-*
}

@test "and from that of a build tree, where those of another release are refused" {
    mkdir -p tree/arch/x86/{boot,kvm} tree/arch/x86_64/boot
    cp "$DEBIAN/vmlinuz" tree/arch/x86/boot/bzImage
    ln -s ../../x86/boot/bzImage tree/arch/x86_64/boot
    sed 's/vermagic=./vermagic=0/' "$DEBIAN/kvm-amd.ko" >tree/arch/x86/kvm/kvm-amd.ko
    refused 2 "kvm-amd.ko is no module of Linux $RELEASE" --kernel tree/arch/x86_64/boot/bzImage
    refused 2 "kvm-amd.ko is no module of Linux $RELEASE" --kernel tree
}

@test "and from the image's own folder, where the shallower of two copies counts" {
    mkdir -p tree/debug
    cp "$DEBIAN/vmlinuz" "$DEBIAN/kvm-amd.ko" tree
    sed 's/depends=kvm/depends=old/' "$DEBIAN/kvm-amd.ko" >tree/debug/kvm-amd.ko
    refused 2 'the module kvm-amd needs kvm,' --kernel tree/vmlinuz
    refused 2 'the module kvm-amd needs kvm,' --kernel tree
}

@test "two builds of one module are not chosen between, in a tree or in an archive" {
    local at
    install_tree tree
    mkdir tree/old
    cp "$DEBIAN/kvm.ko" tree/old
    at=$(objdump -h tree/old/kvm.ko | awk '$2 == ".text" { print $6 }')
    printf other | dd of=tree/old/kvm.ko bs=1 seek=$((0x$at)) conv=notrunc status=none
    tar cf tree.tar tree
    refused 2 'two copies of the module kvm differ in their code' --kernel tree
    refused 2 'two copies of the module kvm differ in their code' --kernel tree.tar
}

@test "an image takes the modules beside it before those that are installed" {
    install_tree tree
    mkdir tree/mine
    cp "$DEBIAN/vmlinuz" "$DEBIAN/kvm-amd.ko" tree/mine
    refused 2 'the module kvm-amd needs kvm,' --kernel tree/mine/vmlinuz
}

@test "a call that makes no sense" {
    refused 2 'and not on "qemu-arm"' --engine qemu-arm
    refused 2 'cortex-a76 is no x86 CPU' --profile cortex-a76
    refused 2 'command line is too long' --cmdline "$(printf 'word %.0s' {1..500})"
}

@test "a kernel without KVM" {
    cp "$DEBIAN/vmlinuz" alone
    refused_after_boot 2 'has no /dev/kvm: kvm-amd is not built in' --kernel alone
    assert_contains "$output" 'no modules were found with the image'
}

@test "a module gets its parameters from the command line" {
    refused_after_boot 1 'cannot load kvm-amd.ko: Invalid argument' --cmdline kvm_amd.npt=perhaps
    assert_contains "$output" "invalid for parameter \`npt'"
}

@test "a panic, which leaves an older trace as it was" {
    echo older >saved.trace
    refused_after_boot 1 'Linux panicked: VFS: Unable to mount root' --cmdline rdinit=/none \
        --trace saved.trace
    assert_equal "$(<saved.trace)" older
}

@test "a hang" {
    refused_after_boot 1 'timed out after 8 s while booting Linux under QEMU: the kernel hangs' \
        --cmdline 'rdinit=/none root=/dev/vda rootwait' --timeout 8
}

# No kernel from before the fix is at hand, so the auditor is made to look for another file.
@test "a kernel without the status file is audited, and said to predate the fix" {
    run -0 --separate-stderr with_qemu_after \
        "LC_ALL=C sed -i s,vulnerabilities/vmscape,vulnerabilities/missing, initramfs" \
        "$AIRLOCK" audit --rounds 2 --cmdline mitigations=off --timeout "$BOOT_TIMEOUT"
    assert_line "$output" 'Status +\(none: it predates the VMSCAPE fix\)'
    assert_line "$output" ' +port I/O +[1-9][0-9]* +0 +0 +0 .*'
    assert_line "$output" 'Verdict +unmitigated: .*'
}
