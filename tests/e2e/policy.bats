#!/usr/bin/env bats
# `airlock policy` for a CPUID dump, and for this machine beside a mock of its kernel.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load saved

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# leaf NUMBER SUBLEAF EAX EBX ECX EDX
leaf() {
    printf '   0x%08x 0x%02x: eax=0x%08x ebx=0x%08x ecx=0x%08x edx=0x%08x\n' "$@"
}

# intel SIGNATURE LEAF_7_2_EDX: a made-up CPU with IBPB, in the form of `cpuid -r`.
intel() {
    echo 'CPU 0:'
    leaf 0 0 7 0x756e6547 0x6c65746e 0x49656e69
    leaf 1 0 "$1" 0 0 0
    leaf 5 0 0 0 0 0
    leaf 6 0 0 0 0 0
    leaf 7 0 2 0 0 0xac000000
    leaf 7 2 0 0 0 "$2"
    leaf 0x80000000 0 0x80000004 0 0 0
    leaf 0x80000002 0 0x74736554 0x5b1b5520 0x00004a32 0 # "Test U", and an escape sequence
    leaf 0x80000003 0 0 0 0 0
    leaf 0x80000004 0 0 0 0 0
}

# refused MESSAGE: of the file "dump".
refused() {
    run -2 --separate-stderr "$AIRLOCK" policy --cpuid dump
    assert_contains "$stderr" "airlock: dump$1"
    assert_equal "$output" ''
}

# kernel STATUS CMDLINE
kernel() {
    export AIRLOCK_SYSROOT=$BATS_TEST_TMPDIR
    mkdir -p proc sys/devices/system/cpu/vulnerabilities
    echo "$1" >sys/devices/system/cpu/vulnerabilities/vmscape
    echo "$2" >proc/cmdline
}

@test "dumps of Skylake, Ice Lake and Alder Lake get the answers of those profiles" {
    local cpu name signature bhi_ctrl
    for cpu in 'skylake 0x506e3 0' 'icelake 0x606a6 0' 'alderlake 0x90672 0x10'; do
        read -r name signature bhi_ctrl <<<"$cpu"
        intel "$signature" "$bhi_ctrl" >dump
        diff <("$AIRLOCK" policy --cpuid dump | sed '/^CPU:/,/signature/d; /^Ring 0/q') \
            <("$AIRLOCK" policy --profile "$name" | sed '/^CPU:/d; /^Ring 0/q')
    done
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

@test "a dump's CPU is named in printable text, with what had to be assumed and no kernel" {
    intel 0x90672 0x10 >dump
    run -0 "$AIRLOCK" policy --cpuid dump --append vmscape=ibpb
    assert_equal "${lines[0]}" 'Mitigation: IBPB before exit to userspace'
    assert_contains "$output" "the dump's Test U?[2J, family 0x6 model 0x97"
    assert_contains "$output" 'SMT is taken to be on'
    assert_lacks "$output" 'running kernel'
}

@test "the real tool's dump of this machine, from a pipe, gets this machine's answer" {
    local same='1p; /^\(In Linux\|Under\|BHI_CTRL\|IBPB\|Flush\)/p' flags
    "$AIRLOCK" policy --append vmscape=force | sed -n "$same" >wanted
    for flags in -r -r1; do
        cpuid "$flags" | "$AIRLOCK" policy --append vmscape=force --cpuid - | sed -n "$same" |
            diff wanted -
    done
}

@test "a dump means the same however it is saved, and with more CPUs or the prompt" {
    local file
    intel 0x90672 0x10 >dump
    "$AIRLOCK" policy --cpuid dump >wanted
    { echo '$ cpuid -r'; cat dump; intel 0x506e3 0; } >pasted
    for file in pasted $(saved_forms dump); do
        "$AIRLOCK" policy --cpuid "$file" | diff wanted - || fail "$file differs"
    done
}

@test "a damaged dump is refused, not guessed at" {
    intel 0x90672 0x10 >whole
    sed 7d whole | cat - whole >dump
    refused ' lacks leaf 0x00000007 0x02'
    head -n 5 whole | head -c -3 >dump
    refused ', line 5: expected edx=0x and 8 hex digits'
    sed '3s/$/ more/' whole >dump
    refused ', line 3: unexpected "more"'
    cpuid -1 >dump
    refused ', line 2: '
    assert_contains "$stderr" 'was the -r left out?'
    : >dump
    refused ' holds no CPUID leaves'
    rm dump
    run -2 "$AIRLOCK" policy --cpuid dump
    assert_contains "$output" 'cannot read dump'
}

@test "a dump and a profile do not go together" {
    intel 0x90672 0x10 >dump
    run -2 "$AIRLOCK" policy --cpuid dump --profile zen4
    assert_contains "$output" 'each name a CPU'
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
