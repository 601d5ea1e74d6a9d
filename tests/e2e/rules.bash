# Scenarios that put each of the checker's rules for several CPUs to work.

# shellcheck disable=SC2034 # the tests use it
TRACE=$BATS_FILE_TMPDIR/trace

rule_scenarios() {
    local scripted=(guest="$BUILT/guests/cpus.elf" mem=4)
    local legacy=(profile=skylake spectre_v2=ibrs intel_idle.ibrs_off)
    local exits=(guest="$GUESTS/exits.elf" mem=4 'cmdline=cpuid=1 ports=3')

    scenario two-cpus "${exits[@]}" cpus=2 profile=alderlake flush=bhb-short
    scenario one-cpu "${scripted[@]}" 'cmdline=sleep=100 spin=8000 guest=1 spin=8000' profile=skylake
    beside
    scenario sleeper "${scripted[@]}" "${legacy[@]}" 'cmdline=sleep=200000'
    scenario halter "${scripted[@]}" "${legacy[@]}" idle=halt 'cmdline=sleep=200000'
    scenario lonely "${scripted[@]}" "${legacy[@]}" control 'cmdline=offline=1 sleep=200000'
}

# observed REPORT NAME FILTER
observed() {
    jq -r ".checks[$(number_of "$2") - 1] | $3" "$BATS_FILE_TMPDIR/$1.out"
}
