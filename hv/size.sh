#!/bin/bash
# Counts the lines of privileged code: not blank, and not only a comment. Headers count too.
set -euo pipefail
cd "$(dirname "$0")/.."

lines() {
    local file
    find "$@" -type f \( -name '*.[ch]' -o -name '*.asm' -o -name '*.S' -o -name '*.inc' \) | while read -r file; do
        case $file in
        *.[chS] | */arm64/*) "${CC:-cc}" -w -fpreprocessed -dD -E -P -x c "$file" ;;
        *) sed 's/;.*//' "$file" ;;
        esac
    done | grep -c '[^[:space:]]'
}

row() {
    printf '%-44s %5d\n' "$1" "$2"
}

vmx=$(lines hv/x86/vmx)
svm=$(lines hv/x86/svm)
core=$(lines hv/*.[ch])
shared=$((core + $(lines hv/x86 hv/arch/x86.h) - vmx - svm))
library=$(lines lib/{base,speculation,x86}.h lib/{format,string}.[ch] abi/{boot,defence,vmm}.h)
total=$((shared + vmx + svm + library))
loader=$(lines boot/*.[ch] boot/x86 lib/formats/{config,elf,vmm_image,words}.[ch])
policy=$(lines lib/policy)

row 'Shared by both vendors' "$shared"
row 'VMX' "$vmx"
row 'SVM' "$svm"
row 'What they use of lib/ and abi/' "$library"
row 'The hypervisor for x86, both vendors' "$total"
row '  of which an Intel CPU needs' $((total - svm))
row '  of which an AMD CPU needs' $((total - vmx))
echo 'Also privileged, but gone before a guest runs:'
row '  the loader' "$loader"
row '  the policy' "$policy"
echo 'The arm64 port:'
row '  the core that it shares with x86' "$core"
row '  its own code at EL2' "$(lines hv/arm64 hv/arch/arm64.h lib/{arm64,pl011,qemu_virt,smccc}.h abi/smccc.h)"
row '  its own part of the loader' "$(lines boot/arm64/*.[cS] boot/arm64/aarch64)"
row '  the EL3 firmware' "$(lines boot/arm64/el3)"
