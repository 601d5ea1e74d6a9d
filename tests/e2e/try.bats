#!/usr/bin/env bats
# airlock try.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and the dollars are NASM's

load common

REPORT=$BATS_FILE_TMPDIR/nested.out

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    record nested "$AIRLOCK" try nested --engine qemu --json </dev/null

    # As Notepad saves it, with an include, and with an address that differs from place to place.
    mkdir 'my folder'
    echo '%define TURNS 120' >'my folder/turns.inc'
    printf '%s\r\n' '; à plat' '%include "turns.inc"' 'global clear' 'section .text' \
        'clear: mov rax, .start' 'jmp rax' '.start: push rbx' 'mov ebx, TURNS' '.turn: dec ebx' \
        'jnz .turn' 'pop rbx' ret | iconv -f UTF-8 -t UTF-16 >'my folder/flat.asm'
    record flat "$AIRLOCK" try 'my folder/flat.asm' --engine qemu --profile icelake </dev/null
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# refused MESSAGE LINE...
refused() {
    printf '%s\n' "${@:2}" >bad.asm
    run -2 --separate-stderr "$AIRLOCK" try bad.asm
    assert_contains "$stderr" "$1"
    assert_equal "$output" ''
}

@test "the checker counts the routine's own branches, and holds them against both clears" {
    assert_recorded_status nested 0
    assert_equal "$(jq -c '[.checks[] | [.defence, .passed, .clear_branches.max]]' "$REPORT")" \
        '[["bhb-short",true,100],["bhb-long",false,100]]'
}

@test "each profile has its prediction, and none borrows a source" {
    assert_equal "$(jq -r '[.cells[] | select(.verdict == "steered") | .profile + "/" + .training] | join(" ")' "$REPORT")" \
        'skylake/target alderlake/history zen4/target zen5/target'
    assert_json "$REPORT" '.cells | length == 10 and all(.basis == "prediction" and .cause == null)'
}

@test "this CPU gives a verdict with its cost, or a cause" {
    assert_json "$REPORT" '.measured | .crosses_privilege_boundary == false and
        if .verdict == "inconclusive" then .cause != null
        else .evidence == "measured" and .added_tsc_ticks > 0 end'
}

@test "a flat loop fails the checker, and gets no verdict from the model" {
    assert_recorded_status flat 1
    assert_contains "$(recorded flat.out | xargs -d '\n')" 'it takes 120 branches'
    assert_line "$(recorded flat.out)" 'The checker, as bhb-short +FAILED: .*'
    assert_line "$(recorded flat.out)" 'icelake +blocked\* +unclear *'
    assert_contains "$(recorded flat.out)" 'flat loop'
    assert_line "$(recorded flat.out)" 'No privilege boundary is crossed.*'
    assert_equal "$(recorded flat.out | awk 'length > 80')" ''
}

@test "a file that does not assemble is named, with its line" {
    refused 'bad.asm:2: error' nop 'mov rax,, 1' ret
    refused 'bad.asm holds no code' '; nothing'
    refused 'must have fewer than' 'times 40000 nop' ret
    run -2 "$AIRLOCK" try "$HELLO"
    assert_contains "$output" 'is not text'
    run -2 "$AIRLOCK" try
    assert_contains "$output" 'needs a NASM file'
}

@test "each register that a routine destroys is named" {
    refused 'destroys RDX, R15;' 'xor edx, edx' 'inc r15' ret
    refused 'destroys RSI;' 'or rsi, 1' ret
    refused 'destroys RBX;' 'and rbx, -2' ret
    refused 'destroys RSP;' 'ret 8'
    refused 'destroys a control flag' std ret
    refused 'destroys a segment register' 'mov eax, ss' 'mov ds, eax' ret
    refused 'floating-point or vector registers' 'pxor xmm7, xmm7' ret
}

@test "so are the upper halves of the vector registers" {
    grep -qw avx /proc/cpuinfo || skip 'this CPU has no AVX'
    refused 'floating-point or vector registers' vzeroupper ret
}

@test "a routine that does not come back gets the reason" {
    refused 'does not return' 'jmp $'
    refused 'it needs a RET' nop
    refused 'no privileged instruction' hlt ret
    refused 'no privileged instruction, and no memory' 'mov [rsp + 8], rax' ret
    refused '4 KiB of its own stack' 'call $'
    refused 'does not have' ud2
}
