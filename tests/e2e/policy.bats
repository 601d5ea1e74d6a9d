#!/usr/bin/env bats
# `airlock policy` for a named CPU, a whole command line, and this machine beside a mock of its kernel.
# shellcheck disable=SC2154 # bats sets $stderr

load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# says FILTER ARGUMENT...
says() {
    "$AIRLOCK" policy --json "${@:2}" >answer.json
    assert_json answer.json "$1"
}

# refused CAUSE ARGUMENT...
refused() {
    run -2 --separate-stderr "$AIRLOCK" policy "${@:2}"
    assert_contains "$stderr" "$1"
    assert_equal "$output" ''
}

# kernel STATUS CMDLINE
kernel() {
    export AIRLOCK_SYSROOT=$BATS_TEST_TMPDIR
    mkdir -p proc sys/devices/system/cpu/vulnerabilities
    echo "$1" >sys/devices/system/cpu/vulnerabilities/vmscape
    echo "$2" >proc/cmdline
}

@test "a profile's predictor comes with the source of each number" {
    run -0 "$AIRLOCK" policy --profile skylake
    assert_line "$output" 'History depth: +29 \(Branch History Injection\)'
    assert_line "$output" 'Address bits: +30 \(BunnyHop\)'
    assert_line "$output" 'Flat loops: +unknown \(assumed\)'
    printf 'format=1 base=zen4 name=mine depth=90\n' >mine
    run -0 "$AIRLOCK" policy --profile mine
    assert_line "$output" 'History depth: +90 \(the profile file\)'
}

@test "a CPU is named by its code name or its numbers, however they are spelt" {
    local name
    for name in 'emerald rapids' EmeraldRapids 'Intel Emerald-Rapids' 6:0xcf 6:207:2; do
        says '.defence == "bhb-long" and (.cpu | startswith("Emerald Rapids,"))' --cpu "$name"
    done
    says '.ring0 == "AutoIBRS" and (.assumed[0] | test("typical"))' --cpu GENOA
    says '.status == "Mitigation: IBPB on VMEXIT"' --cpu zen5-client
    says '.defence == "ibpb"' --cpu zen5
    says '.loops == 132' --cpu 'Neoverse V2'
}

@test "an unknown name is refused with those that are near it, and all can be listed" {
    refused 'Did you mean Raptor Lake?' --cpu raptrolake
    refused 'Did you mean Sapphire Rapids or Emerald Rapids' --cpu rapids
    refused '--cpu list' --cpu z80
    assert_lacks "$stderr" 'Did you mean'
    refused 'there is no CPU ""' --cpu ''
    refused 'is not FAMILY:MODEL' --cpu 6:0x1cf
    refused 'is not FAMILY:MODEL' --cpu 6:
    refused 'Did you mean 0x6:0x97?' --cpu 6:97
    refused 'Did you mean 0x19:0x61?' --cpu 19:61
    "$AIRLOCK" policy --cpu list --json >list.json
    assert_json list.json 'any(.cpus[]; .number == "0x19:0x11:0" and .names[0] == "Genoa")'
    run -0 "$AIRLOCK" policy --cpu list
    assert_line "$output" '0x19:0x11:0 +Genoa, .*'
    assert_line "$output" '0x410fd0b0 +Cortex-A76'
}

@test "only one CPU can be named" {
    refused 'each name a CPU' --cpuid dump --profile zen4
    refused 'each name a CPU' --cpuid dump --cpu genoa
    refused 'each name a CPU' --cpu genoa --append profile=zen4
}

@test "every form has the same keys in JSON, and the text's status" {
    local form
    cpuid -r1 >dump
    for form in '' --cpuid=dump --cpu=genoa --cpu=a72 --profile=zen4 --append=profile=cortex-a76; do
        says '.format == 1 and ([.status, .defence, .reason, .cpu] | all(type == "string")) and
            (.assumed | type) == "array" and has("ring0")' ${form:+"$form"}
        assert_equal "$(jq -r .status answer.json)" "$("$AIRLOCK" policy ${form:+"$form"} | sed -n 1p)"
    done
}

@test "a whole kernel command line takes effect, and the rest gets one note" {
    local rest='BOOT_IMAGE=/vmlinuz root=UUID=1 ro initrd=\initrd.img mem=4G maxcpus=2 profile=2'
    run -0 --separate-stderr "$AIRLOCK" policy --cpu alderlake --json --append \
        "$rest vmscape=ibpb dyndbg=\"a +p;b\" acpi_osi=a;b nosmt spectre_v2=retpoline nospectre_bhb -- vmscape=off"$'\r\n'
    assert_json <(echo "$output") '[.defence, .ring0, .smt_warning] == ["ibpb", "no indirect branches", null]'
    assert_equal "$stderr" \
        "Passing over what the policy does not read: $rest dyndbg=a +p;b acpi_osi=a;b nospectre_bhb -- vmscape=off"
}

@test "a mistake in one of the policy's own options is still named" {
    refused 'no space around the =' --cpu genoa --append 'quiet flush = ibpb'
    refused 'no space around the =' --cpu genoa --append 'vmscape= off'
    refused 'quotation mark is not closed' --cpu genoa --append 'a="b vmscape=off'
    run -0 --separate-stderr "$AIRLOCK" policy --cpu genoa --append 'vmscape=of'
    assert_equal "$stderr" 'Ignoring unknown vmscape=of option.'
}

@test "this machine's eIBRS and SMT are what its kernel lists" {
    kernel 'Not affected' quiet
    mkdir -p sys/devices/system/cpu/smt
    echo 1 >sys/devices/system/cpu/smt/active
    printf 'flags\t: fpu ibrs_enhanced\nbugs\t: spectre_v2\n' >proc/cpuinfo
    run -0 "$AIRLOCK" policy
    assert_line "$output" 'SMT: +on.*'
    cpuid -1 | grep -q 'IA32_ARCH_CAPABILITIES MSR *= true' || skip 'this CPU has no ARCH_CAPABILITIES'
    assert_line "$output" 'Always-on IBRS: +yes.*'
}

@test "this machine's answer stands beside the kernel's" {
    kernel "$("$AIRLOCK" policy | head -n 1)" quiet
    run -0 "$AIRLOCK" policy
    assert_line "$output" "The running kernel: +${lines[0]}"
    assert_line "$output" 'The two agree\.'

    kernel 'Mitigation: something new' quiet
    run -0 "$AIRLOCK" policy
    assert_line "$output" 'The running kernel: +Mitigation: something new'
    assert_contains "$output" 'The two differ.'
}

@test "a kernel that knows nothing of VMSCAPE is no error, and a profile is not compared" {
    run -0 "$AIRLOCK" policy
    assert_line "$output" 'The running kernel: +does not report on VMSCAPE'
    run -0 "$AIRLOCK" policy --profile zen4
    assert_lacks "$output" 'running kernel'
}

@test "a flaw whose defence is turned off no longer turns SMT off" {
    run -0 "$AIRLOCK" policy --cpu haswell --append l1tf=full
    assert_contains "$output" 'off, by the options'
    run -0 "$AIRLOCK" policy --cpu haswell --append 'l1tf=full l1tf=off'
    assert_lacks "$output" 'off, by the options'
}

@test "a late arm64 core may have features that no program can see" {
    run -0 "$AIRLOCK" policy --cpu 0x410fd840
    assert_contains "$output" 'Otherwise, with ECBHB'
    run -0 "$AIRLOCK" policy --cpu cortex-a76
    assert_lacks "$output" 'with ECBHB'
}
