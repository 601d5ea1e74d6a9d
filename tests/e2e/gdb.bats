#!/usr/bin/env bats
# `airlock run --gdb`, with a real gdb.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and gdb has its own dollars

load common
load gdb

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir "it's here"
    start_debugged hello env TMPDIR="$PWD/it's here" "$AIRLOCK" run hello --gdb \
        --timeout "$BOOT_TIMEOUT" --append flush=bhb-long --cmdline status=7
    find "it's here" -type s -printf '%h\n' | xargs -d '\n' stat -c %a >socket-folder.out

    # This gdb is lost, and does not detach; the next finds the machine as it was.
    record first attach_gdb <<'END'
info symbol $pc
tbreak vmm_main
continue
printf "ring %d\n", $cs & 3
shell kill -KILL $PPID
END
    record second attach_gdb <<'END'
info symbol $pc
tbreak guest_main
continue
backtrace 2
set var cmdline[0] = 'J'
printf "across a page: %d\n", (*(char (*)[16]) 0xffff8)[8] == *(char *) 0x100000
printf "multiboot: %x\n", *(unsigned *) 0x100000
tbreak clear_bhb
continue
backtrace 2
printf "ring %d, outer %d\n", $cs & 3, defences.bhb_outer
tbreak guest_exit
continue
disconnect
END
    record unmapped attach_gdb <<<'x/x 0x80000000'
    finish_debugged
}

@test "it stops at the hypervisor's first instruction" {
    assert_line "$(recorded first.out)" 'start in section \.text.*'
}

@test "the VMM has symbols, and runs in ring 3" {
    assert_line "$(recorded first.out)" 'Temporary breakpoint 1, vmm_main \(start=0x.*'
    assert_line "$(recorded first.out)" 'ring 3'
}

@test "a second gdb takes over from one that was lost" {
    assert_line "$(recorded second.out)" 'vmm_main.* in section \.text.*'
    assert_recorded_status second 0 || fail "$(recorded second.out)"
}

@test "the guest has symbols, and its variables and stack are its own" {
    assert_line "$(recorded second.out)" '#0 +guest_main \(cmdline=0x.* "hello.elf status=7"\).*'
    assert_line "$(recorded second.out)" '#1 .* in long_mode .*'
    assert_line "$(recorded second.out)" 'multiboot: 1badb002'
    assert_line "$(recorded second.out)" 'across a page: 1'
}

@test "gdb can write the guest's memory" {
    assert_contains "$(recorded hello.out)" 'Command line: Jello.elf'
}

@test "it breaks on the flush, in ring 0, with the hypervisor's variables" {
    assert_line "$(recorded second.out)" '#1 .* in to_ring3.*'
    assert_line "$(recorded second.out)" 'ring 0, outer 12'
}

@test "the guest runs on when gdb leaves, and its status is the run's" {
    assert_recorded_status hello 7
}

@test "an address that the guest has not mapped is an error" {
    assert_contains "$(recorded unmapped.out)" 'Cannot access memory at address 0x80000000'
}

@test "the socket is in a folder of this user's alone, which is gone afterwards" {
    assert_equal "$(recorded socket-folder.out)" 700
    assert_equal "$(ls -A "$BATS_FILE_TMPDIR/it's here")" ''
}

@test "with two CPUs, each shows its own guest's memory" {
    start_debugged two "$AIRLOCK" run hello --cpus 2 --gdb --timeout "$BOOT_TIMEOUT"
    attach_gdb <<'END'
break guest_main
continue
set var cmdline[0] = 'J'
delete
eval "tbreak guest_main thread %d", 3 - $_thread
continue
set var cmdline[1] = 'u'
END
    finish_debugged
    assert_recorded_status two 0
    assert_line "$(recorded two.out)" 'Command line: hullo.elf.*'
    assert_line "$(recorded two.out)" 'Command line: Jello.elf.*'
}

@test "on arm64 it stops in the VMM, the guest, and the defence" {
    start_debugged arm "$AIRLOCK" run hello --engine qemu-arm --gdb --timeout "$BOOT_TIMEOUT"
    run -0 attach_gdb <<'END'
tbreak vmm_main
continue
printf "VMM at EL%d\n", $cpsr >> 2 & 3
tbreak guest_main
continue
printf "%s at EL%d\n", cmdline, $cpsr >> 2 & 3
tbreak guest_exit
continue
printf "%d loops at EL%d\n", defence_loops, $cpsr >> 2 & 3
END
    finish_debugged
    assert_recorded_status arm 0
    assert_line "$output" 'VMM at EL0'
    assert_line "$output" 'hello.elf +at EL1'
    assert_line "$output" '8 loops at EL2'
}

@test "what cannot go with --gdb is refused" {
    cd "$BATS_TEST_TMPDIR"
    run -2 "$AIRLOCK" run hello --gdb --engine bochs
    assert_contains "$output" 'needs the qemu engine'
    run -2 "$AIRLOCK" run hello --gdb --trace hello.trace
    assert_contains "$output" 'cannot go with --trace'
    echo "guest=$HELLO" >airlock.cfg
    run -2 "$AIRLOCK" run --gdb --config airlock.cfg
    assert_contains "$output" 'cannot go with --config'
}

@test "a TMPDIR too long for a socket is refused" {
    local folder
    folder=$BATS_TEST_TMPDIR/$(printf 'long%.0s' {1..30})
    mkdir "$folder"
    TMPDIR=$folder run -2 "$AIRLOCK" run hello --gdb
    assert_contains "$output" 'set TMPDIR to a shorter'
}
