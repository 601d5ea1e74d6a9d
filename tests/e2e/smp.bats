#!/usr/bin/env bats
# Guests on several CPUs, and several guests on one.

load common
load batch

SCRIPTED=(guest="$BUILT/guests/cpus.elf" mem=4)
ALL_WELL='every guest exited with status 0'

probe() {
    scenario "$1" "vmm=$PROBE" "guest=$HELLO" mem=4 "cmdline=do=$1" "${@:2}"
}

setup_file() {
    local cpus
    for cpus in 1 2 4; do
        scenario "hello-$cpus" "guest=$HELLO" mem=4 "cpus=$cpus" "cmdline=of-$cpus"
    done
    scenario places "${SCRIPTED[@]}" cpu=1 cpus=3
    scenario state "guest=$GUESTS/state.elf" cpu=3
    beside cpu=2
    scenario shared "guest=$GUESTS/cpu-shared.elf" mem=4 cpu=1
    beside
    beside cpu=0
    beside cpu=0
    scenario turns "${SCRIPTED[@]}" 'cmdline=spin=3000000 where guest=1 where'
    beside
    scenario doorbell "${SCRIPTED[@]}" cpus=4 control \
        'cmdline=wake=1 await guest=1 await wake=2 guest=2 await wake=3 guest=3 await wake=0'
    scenario parked "${SCRIPTED[@]}" control 'cmdline=offline=1 offline=3 sleep=2000 online=1'
    scenario after-parked "${SCRIPTED[@]}" cpu=3
    scenario in-use "${SCRIPTED[@]}" control cmdline=offline=0
    scenario no-control "${SCRIPTED[@]}" cmdline=offline=1
    scenario one-fails "${SCRIPTED[@]}" cmdline=sleep=50000
    beside "guest=$GUESTS/endings.elf" cmdline=end=outside-write
    beside "vmm=$PROBE" cmdline=do=read-hypervisor cpu=1
    beside "guest=$HELLO" cmdline=status=7 cpu=2
    probe threads control
    probe denied
    probe thread-fault control
    scenario last "guest=$HELLO" mem=4 cpus=4
    boot_scenarios </dev/null
}

@test "every CPU starts, and SMT siblings are found" {
    local log
    log=$(log_of hello-1)
    assert_line "$log" 'CPU 1 is up, on core 0 with an SMT sibling'
    assert_line "$log" 'CPU 2 is up, on core 1 with an SMT sibling'
    assert_line "$log" 'CPU 3 is up, on core 1 with an SMT sibling'
}

@test "1, 2 and 4 CPUs each run a guest, and their lines do not mix" {
    local cpus
    for cpus in 1 2 4; do
        assert_equal "$(recorded boot.out | grep -cx "Command line: hello.elf of-$cpus")" "$cpus"
    done
    assert_ending hello-4 "$ALL_WELL"
    assert_ending last "$ALL_WELL"
}

@test "each guest runs where it is put" {
    local guest
    for guest in 0 1 2; do
        assert_line "$(recorded boot.out)" "guest $guest on CPU $((guest + 1)) of 4"
    done
}

@test "guests keep their state on the other CPUs too" {
    assert_ending state "$ALL_WELL"
}

@test "guests that share a CPU keep their registers and memory, and a timer wakes each" {
    assert_ending shared "$ALL_WELL" || fail "$(recorded boot.out | grep FAIL)"
    assert_equal "$(recorded boot.out | grep -cE '^cpu-shared: [1-9][0-9]+ checks, 0 failed')" 4
}

@test "a guest that never exits does not keep the CPU from another" {
    assert_equal "$(recorded boot.out | grep 'on CPU 0 of' | cut -c 1-7 | xargs)" 'guest 1 guest 0'
}

@test "an interrupt from another CPU wakes a halted guest" {
    assert_ending doorbell "$ALL_WELL"
}

@test "a CPU goes offline and comes back, and the next scenario has them all" {
    assert_ending parked 'the guest exited with status 0'
    assert_line "$(recorded boot.out)" 'guest 0 on CPU 3 of 4'
}

@test "a CPU with a guest stays online, and so does any without the option control" {
    assert_line "$(recorded boot.out)" 'CPU 0: a guest is still running there'
    assert_line "$(recorded boot.out)" 'CPU 1: this guest may not reach other CPUs.*'
    assert_ending denied 'probe: all as expected'
}

@test "a guest or VMM that fails stops alone, and the first failure is the scenario's" {
    local log
    log=$(log_of one-fails)
    assert_line "$log" 'guest 0 on CPU 0: the guest exited with status 0'
    assert_line "$log" 'guest 1 on CPU 0: the guest .* outside .*'
    assert_line "$log" 'guest 2 on CPU 1: the VMM took a page fault .*'
    assert_line "$log" 'guest 3 on CPU 2: the guest exited with status 7'
    assert_ending one-fails 'the guest .* outside .*'
}

@test "a VMM's threads run on other CPUs and on its own, and bad calls for them are refused" {
    assert_ending threads 'probe: all as expected' || fail "$(log_of threads)"
}

@test "a fault in one thread stops the others" {
    assert_ending thread-fault 'the VMM took an invalid opcode .*'
}
