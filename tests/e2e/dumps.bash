# Made-up CPUs, and the forms in which the tools save one. A CPU is lines of
# "LEAF SUBLEAF EAX EBX ECX EDX", and of "msr NUMBER VALUE".

# intel SIGNATURE LEAF_7_2_EDX: it has IBPB and ARCH_CAPABILITIES.
intel() {
    echo 0 0 7 0x756e6547 0x6c65746e 0x49656e69
    echo 1 0 "$1" 0 0 0
    echo 7 0 2 0 0 0xac000000
    echo 7 1 0 0 0 0
    echo 7 2 0 0 0 "$2"
    echo 0x80000000 0 0x80000004 0 0 0
    echo 0x80000002 0 0x74736554 0x5b1b5520 0x00004a32 0 # "Test U", and an escape sequence
}

# amd SIGNATURE LEAF_80000021_EAX: it has IBPB and STIBP.
amd() {
    echo 0 0 1 0x68747541 0x444d4163 0x69746e65
    echo 1 0 "$1" 0 0 0
    echo 0x80000000 0 0x80000021 0 0 0
    echo 0x80000008 0 0 0x9000 0 0
    echo 0x80000021 0 "$2" 0 0 0
}

as_cpuid_r() {
    local line
    echo 'CPU 0:'
    while read -ra line; do
        [[ ${line[0]} == msr ]] ||
            printf '   0x%08x 0x%02x: eax=0x%08x ebx=0x%08x ecx=0x%08x edx=0x%08x\n' "${line[@]}"
    done
}

as_aida64() {
    local line
    printf '%s\n' 'Monitor : 24" wide' 'CPUID Revision : 00090672h' '------[ Logical CPU #0 ]------'
    while read -ra line; do
        if [[ ${line[0]} == msr ]]; then
            printf 'MSR %08X: %016X\n' "${line[@]:1}" | sed -E 's/(....)(....)(....)(....)$/\1-\2-\3-\4/'
        else
            printf 'CPUID %08X: %08X-%08X-%08X-%08X [SL %02X]\n' "${line[0]}" "${line[@]:2}" "${line[1]}"
        fi
    done
}

# It has room for no subleaf, and for 32 leaves of each range.
as_libcpuid() {
    local line range
    echo version=0.8.0
    while read -ra line; do
        [[ ${line[0]} != msr ]] || continue
        range=basic
        ((line[0] < 0x80000000)) || range=ext
        ((line[1] != 0 || (line[0] & 0xff) >= 32)) ||
            printf '%s_cpuid[%d]=%08x %08x %08x %08x\n' $range $((line[0] & 0xff)) "${line[@]:2}"
    done
    printf '%s\n' -------------------- x86 6 151 'fpu msr'
}

# arm64_core MIDR [CSV2]
arm64_core() {
    echo '_________________ Logical CPU #0 _________________'
    printf 'arm_midr=%016x\narm_id_aa64pfr0=0%x00000000000011\n' "$1" "${2:-0}"
}
