#!/usr/bin/env bats
# What ring 3 cannot do. The probe VMM tries each thing just after a real VM exit.

load common
load batch

PROTECTION='a general protection fault .*'
UNDEFINED='an invalid opcode .*'
GUEST_REGISTERS="a fault for using the guest's floating-point or vector registers .*"

forbidden_cases() {
    sed -n 's/^ *{"\([a-z0-9-]*\)", .*/\1/p' "$ROOT/tests/vmms/forbidden.c"
}

setup_file() {
    local name
    for name in $(forbidden_cases) bad-calls collect events fresh; do
        [[ $name != events ]] || engine_can masked-timer || continue
        scenario "$name" "vmm=$PROBE" "guest=$HELLO" mem=4 "cmdline=do=$name"
    done
    scenario fresh-again "vmm=$PROBE" "guest=$HELLO" mem=4 cmdline=do=fresh
    scenario hello "guest=$HELLO" mem=4
    boot_scenarios </dev/null
}

# page_fault ERROR_CODE [ADDRESS]. In the code, 1 is present, 2 write, 4 ring 3 and 0x10 fetch.
page_fault() {
    echo "a page fault .vector 14, error code $1. at 0x[0-9a-f]+, touching ${2:-0x[0-9a-f]+}"
}

assert_stopped() {
    assert_line "$(log_of "$1")" "vmm: probe: trying $1"
    assert_ending "$1" "the VMM took $2"
}

@test "the VMM cannot read the hypervisor" {
    assert_stopped read-hypervisor "$(page_fault 0x5 0xffffffff80000000)"
}

@test "the VMM cannot write to the hypervisor" {
    # The probe's instruction reads before it writes, and QEMU faults on that part.
    assert_stopped write-hypervisor "$(page_fault '0x[57]' 0xffffffff80000000)"
}

@test "the VMM cannot jump into the hypervisor" {
    assert_stopped execute-hypervisor "$(page_fault 0x15 0xffffffff80000000)"
}

@test "the VMM cannot reach ring 0's alias of the record" {
    assert_stopped read-record-alias "$(page_fault 0x5 0x7f020000)"
    assert_stopped write-record-alias "$(page_fault '0x[57]' 0x7f020000)"
}

@test "the VMM cannot read address 0" {
    assert_stopped read-null "$(page_fault 0x4 0x0)"
}

@test "the VMM cannot read past the guest's RAM" {
    assert_stopped read-past-ram "$(page_fault 0x4)"
}

@test "the VMM cannot write to its code" {
    assert_stopped write-code "$(page_fault 0x7)"
}

@test "the VMM cannot write to its constants" {
    assert_stopped write-constants "$(page_fault 0x7)"
}

@test "the VMM cannot write to the guest's file" {
    assert_stopped write-image "$(page_fault 0x7)"
}

@test "the VMM cannot execute its data" {
    assert_stopped execute-data "$(page_fault 0x15)"
}

@test "the VMM cannot execute its stack" {
    assert_stopped execute-stack "$(page_fault 0x15)"
}

@test "the VMM cannot execute the guest's RAM" {
    assert_stopped execute-ram "$(page_fault 0x15)"
}

@test "the VMM cannot execute the exit record" {
    assert_stopped execute-record "$(page_fault 0x15)"
}

@test "the VMM cannot write to a port" {
    assert_stopped out "$PROTECTION"
}

@test "the VMM cannot mask interrupts" {
    assert_stopped cli "$PROTECTION"
}

@test "the VMM cannot read an MSR" {
    assert_stopped rdmsr "$PROTECTION"
}

@test "the VMM cannot load a selector beyond the GDT" {
    assert_stopped stray-selector "$PROTECTION"
}

@test "the VMM cannot load the last selector" {
    assert_stopped last-selector "$PROTECTION"
}

@test "the VMM cannot enter ring 0 by SYSCALL" {
    assert_stopped syscall "$UNDEFINED"
}

@test "the VMM cannot enter ring 0 by SYSENTER" {
    assert_stopped sysenter "($PROTECTION|$UNDEFINED)"
}

@test "the VMM cannot raise another vector than that for calls" {
    assert_stopped int "$PROTECTION"
}

@test "the VMM cannot raise the NMI's vector" {
    assert_stopped int-nmi "$PROTECTION"
}

@test "the VMM cannot use VMCALL" {
    if ! engine_can vmcall; then
        # It exits to the KVM underneath, unseen by Airlock. KVM refuses ring 3 with -KVM_EPERM.
        assert_line "$(log_of vmcall)" 'vmm: probe: VMCALL returned 0xffffffffffffffff'
    else
        assert_stopped vmcall "($PROTECTION|$UNDEFINED)"
    fi
}

@test "the VMM cannot read the guest's vector registers" {
    assert_stopped sse "$GUEST_REGISTERS"
}

@test "the VMM cannot read the guest's x87 state" {
    assert_stopped x87 "$GUEST_REGISTERS"
}

@test "a guest state that the CPU refuses is reported" {
    assert_line "$(log_of bad-state)" 'vmm: probe: trying bad-state'
    assert_ending bad-state 'VM entry failed: .+'
}

@test "every forbidden case of the probe has a test here" {
    local name
    for name in $(forbidden_cases); do
        grep -qE "^ +assert_(stopped|ending) $name " "$BATS_TEST_FILENAME" || fail "$name has none"
    done
    assert_contains "$(forbidden_cases)" bad-state
}

@test "bad calls are refused, and the VMM goes on" {
    assert_ending bad-calls 'probe: every bad call was refused'
}

@test "ring 0 collects whole words written to one port, whatever count the VMM leaves" {
    assert_ending collect 'probe: collecting worked'
}

@test "the VMM cannot forge the hypervisor's log records" {
    assert_line "$(log_of bad-calls)" 'vmm: .*@stop .*forged.*@fatal forged.*'
    assert_equal "$(recorded boot.err | grep -c forged)" 1
}

@test "a scenario sees nothing that an earlier one left" {
    assert_ending fresh 'probe: everything was fresh'
    assert_ending fresh-again 'probe: everything was fresh'
}

@test "the real VMM runs a guest after all that" {
    assert_ending hello 'the guest exited with status 0'
    assert_line "$(recorded boot.out)" 'Hello from the guest'
}

@test "a stopped VMM gives status 125" {
    assert_recorded_status boot 125
}

@test "interrupts arrive once and at the right instruction, and a timer ends any run or wait" {
    needs masked-timer
    assert_ending events 'probe: all as expected' || fail "$(log_of events)"
}
