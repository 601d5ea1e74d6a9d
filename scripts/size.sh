#!/bin/bash
# Counts the lines of privileged code: not blank, and not only a comment. Headers count too.
set -euo pipefail
cd "$(dirname "$0")/.."

lines() {
    local file
    find "$@" -type f \( -name '*.[ch]' -o -name '*.asm' -o -name '*.inc' \) | while read -r file; do
        case $file in
        *.[ch]) "${CC:-cc}" -w -fpreprocessed -dD -E -P -x c "$file" ;;
        *) sed 's/;.*//' "$file" ;;
        esac
    done | grep -c '[^[:space:]]'
}

row() {
    printf '%-44s %5d\n' "$1" "$2"
}

vmx=$(lines hv/x86/vmx)
svm=$(lines hv/x86/svm)
policy=$(lines hv/policy)
shared=$(($(lines hv) - vmx - svm - policy))
library=$(lines lib/base.h lib/format.[ch] lib/string.[ch] lib/x86.h abi/boot.h abi/vmm.h)
total=$((shared + policy + vmx + svm + library))

row 'Shared core and x86 code' "$shared"
row 'Policy' "$policy"
row 'VMX' "$vmx"
row 'SVM' "$svm"
row 'What they use of lib/ and abi/' "$library"
row 'Ring 0 for x86, both vendors' "$total"
row '  of which an Intel CPU needs' $((total - svm))
row '  of which an AMD CPU needs' $((total - vmx))
row 'The loader, which is gone before a guest runs' "$(lines boot lib/elf.[ch])"
