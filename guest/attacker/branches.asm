; Runs of branches whose only purpose is their effect on the predictor.

%include "abi/lab.inc"

global history_0, history_1, displace

default rel
section .text

%define LINK_SIZE           16

; Fills the whole branch history with jumps that lie %1 bytes apart. It is a chain and not a loop,
; because the loop stream detector can keep a loop out of the history. The jumps are conditional,
; though always taken, because a chain of plain jumps does not steer a Zen 4.
%macro history 1
        xor     eax, eax
  %rep LAB_HISTORY_BRANCHES
        jz      short $ + %1
        times   %1 - 2 int3
  %endrep
        ret
%endmacro

; Two spacings, so that the two histories differ all along, in low and in high address bits.
align 64, int3
history_0:
        history 16

align 64, int3
history_1:
        history 23

; void displace(uint64_t branches)
; Crowds out what the predictor has learnt of the victim in the last round, by running the last so
; many links of a chain. That entry would override a planted target whenever the history repeats,
; as it does after a BHB clear, and the clear would seem to stop target training.
align 64, int3
displace:
        lea     rax, [.end]
        imul    rdi, rdi, LINK_SIZE
        sub     rax, rdi
        jmp     rax

align 64, int3
%rep LAB_MAX_DISPLACED
        lea     rax, [$ + LINK_SIZE]
        jmp     rax
        align   LINK_SIZE, int3
%endrep
.end:
        ret

section .note.GNU-stack noalloc noexec nowrite progbits
