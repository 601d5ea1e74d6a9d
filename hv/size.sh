#!/bin/bash
# Counts the lines of privileged code: not blank, and not only a comment. Headers count too.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() {
    find "$@" -type f \( -name '*.[ch]' -o -name '*.asm' -o -name '*.S' -o -name '*.inc' \)
}

lines() {
    local file
    sources "$@" | while read -r file; do
        case $file in
        *.[chS] | */arm64/*) "${CC:-cc}" -w -fpreprocessed -dD -E -P -x c "$file" ;;
        *) sed 's/;.*//' "$file" ;;
        esac
    done | grep -c '[^[:space:]]'
}

# row TITLE PATH...
row() {
    printf '%-44s %5d %5d\n' "$1" "$(lines "${@:2}")" "$(sources "${@:2}" | wc -l)"
}

# hv_row TITLE GREP_ARGUMENT...: some of the files that the hypervisor for x86 is built from.
hv_row() {
    local files
    mapfile -t files < <(grep -E "${@:2}" <<<"$hv_files")
    row "$1" "${files[@]}"
}

hv_files=$(env -u MAKEFLAGS make -s CC="${CC:-cc}" list-hv-files)

printf '%-44s %5s %5s\n' '' lines files
hv_row 'Shared by both vendors' '^hv/(arch/|x86/)?[^/]+$'
hv_row 'VMX' /vmx/
hv_row 'SVM' /svm/
hv_row 'What they use of lib/ and abi/' -v ^hv/
hv_row 'The hypervisor for x86, both vendors' .
hv_row '  of which an Intel CPU needs' -v /svm/
hv_row '  of which an AMD CPU needs' -v /vmx/
echo 'Also privileged, but gone before a guest runs:'
row '  the loader' boot/*.[ch] boot/x86 lib/formats/{config,elf,vmm_image,words}.[ch]
row '  the policy' lib/policy
echo 'The arm64 port:'
row '  the core that it shares with x86' hv/*.[ch]
row '  its own code at EL2' hv/arm64 hv/arch/arm64.h lib/{arm64,gic,pl011,qemu_virt,smccc}.h abi/smccc.h
row '  its own part of the loader' boot/arm64/*.[cS] boot/arm64/aarch64
row '  the EL3 firmware' boot/arm64/el3
