; A 32-bit ELF file that starts at its PVH note, which is neither its first note nor in its first
; segment of notes. It expects the command line "one two", and an initrd that starts with "1\n2\n".

%define NAME "pvh"
%include "tests/guests/support/flat.inc"

%macro segment_header 3                         ; type, start, end
        dd      %1, %2 - $$, %2, %2, %3 - %2, %3 - %2, 7, 4
%endmacro

        db      0x7f, "ELF", 1, 1, 1
        times   16 - ($ - $$) db 0
        dw      2, 3                            ; an executable for i386
        dd      1, 0, headers - $$, 0, 0        ; with no entry point of its own
        dw      52, 32, 3, 0, 0, 0
headers:
        segment_header 1, $$, file_end
        segment_header 4, other_notes, notes
        segment_header 4, notes, notes_end
other_notes:
        dd      6, 3, 18
        db      "Xenon", 0, 0, 0, 1, 2, 3, 0
notes:  dd      4, 5, 6
        db      "Xen", 0, "ours", 0, 0, 0, 0
        dd      4, 4, 18
        db      "Xen", 0
        dd      start
notes_end:

        flat_runtime

main:   check   "magic", [ebx], 0x336ec578
        check   "version", [ebx + 4], 1
        check   "CR0", cr0, CR0_ET | CR0_PE
        check   "CR4", cr4, 0
        mov     esi, [ebx + 24]
        check   "command line", [esi], "one "
        check   "its end", [esi + 4], "two"
        check   "modules", [ebx + 12], 1
        mov     esi, [ebx + 16]
        mov     esi, [esi]
        check   "initrd", [esi], 0x0a320a31
        mov     esi, [ebx + 32]
        check   "ACPI's root", [esi], "RSD "
        check   "regions", [ebx + 48], 3
        mov     esi, [ebx + 40]
        check   "the last one's start", [esi + 48], 1 << 20
        check   "its size", [esi + 56], 63 << 20
        check   "its type", [esi + 64], 1
        ret
file_end:
