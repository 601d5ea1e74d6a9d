; A few more taken branches before the BHB clear, so that `airlock calibrate` can make a sequence of
; any length. A call to the Nth link from the end takes N of them, and the last goes to the clear.

extern clear_bhb
global padding_start, padding_end

%define LINKS     16
%define LINK_SIZE 16

%macro link 1
        xor     eax, eax
        jz      near %1
        align   LINK_SIZE, int3
%endmacro

section .text align=64

padding_start:
%rep LINKS - 1
        link    $ + LINK_SIZE - 2
%endrep
        link    clear_bhb
padding_end:

section .note.GNU-stack noalloc noexec nowrite progbits
