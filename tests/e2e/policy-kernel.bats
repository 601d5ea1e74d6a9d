#!/usr/bin/env bats
# The policy's status beside that of Debian's kernel, on the CPU that `airlock audit` gives it.

load common

# both_say STATUS OPTIONS. That CPU is a Zen 1 with no sibling, which nosmt=force stands for.
both_say() {
    local report=$BATS_TEST_TMPDIR/audit.json
    "$AIRLOCK" audit --engine qemu --cmdline "$2" --rounds 2 --json --timeout "$BOOT_TIMEOUT" >"$report"
    assert_equal "$(jq -r .audit.status "$report")" "$1"
    assert_equal "$("$AIRLOCK" policy --cpu naples --json \
        --append "nosmt=force $(jq -r .audit.cmdline "$report")" | jq -r .status)" "$1"
}

@test "Retbleed's IBPB wins even over vmscape=off" {
    both_say 'Mitigation: IBPB on VMEXIT' 'retbleed=ibpb,nosmt vmscape=off'
}

@test "SRSO's does not on a Zen 1 with no sibling" {
    both_say 'Mitigation: IBPB before exit to userspace' 'spec_rstack_overflow=ibpb-vmexit spectre_v2=retpoline'
}

@test "a value that nobody knows changes nothing" {
    both_say Vulnerable 'vmscape=off vmscape=maybe'
}
