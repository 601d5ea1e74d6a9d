; The BHB clear. defence.c chooses its counts. It needs no privilege, so the lab links it too.

%include "offsets.inc"

extern defences
global clear_bhb, clear_bhb_end

default rel
section .text align=64

; Starts a cache line, padded so that the label %2, in the block at %1, falls on offset 32. CPUs
; with the ITS flaw mispredict a return that ends in the lower half of a line. The padding is
; computed, so it stays right when a block changes.
%macro place_block 2
        align   64, int3
        times   32 - (%2 - %1) int3
%endmacro

; Pushes the guest's part out of the branch history by taking enough branches of our own: with an
; outer count N and an inner count M, 2NM + 2N + 2. That is 62 for the short form (5, 5), and 194
; for the long one (12, 7) that Alder Lake and later need. The nested calls and returns matter: a
; flat loop can be served by the loop stream detector, which leaves the history as it was.
;
; It does not serialise. A caller that goes on to an indirect branch adds LFENCE.
; Destroys RAX and RCX, and nothing else.
align 64, int3
clear_bhb:
        movzx   ecx, byte [defences + DEFENCES_BHB_OUTER]
        call    .nest
        jmp     .done

        place_block .nest, .unwind
.nest:
        call    .spin
.unwind:
        ret

        place_block .spin, .turn_back
.spin:
        movzx   eax, byte [defences + DEFENCES_BHB_INNER]
.hop:
        jmp     .land
        nop
.land:
        sub     eax, 1
        jnz     .hop
        sub     ecx, 1
        jnz     .nest
.turn_back:
        ret
        int3
.done:
        ret
clear_bhb_end:
        int3

section .note.GNU-stack noalloc noexec nowrite progbits
