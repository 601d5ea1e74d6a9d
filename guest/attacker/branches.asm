; Runs of branches whose only purpose is their effect on the predictor.

global history_0, history_1, displace

default rel
section .text

%define HISTORY_BRANCHES    200                 ; more than the deepest history, which has 194
%define DISPLACING_BRANCHES 128

; Fills the whole branch history with jumps that lie %1 bytes apart. It is a chain and not a loop,
; because the loop stream detector can keep a loop out of the history.
%macro history 1
  %rep HISTORY_BRANCHES
        jmp     short $ + %1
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

; Crowds the victim's entry from the last round out of the table that is indexed by history. That
; entry would override a planted target whenever the history repeats, as it does after a BHB clear,
; and the clear would seem to stop target training.
align 64, int3
displace:
%rep DISPLACING_BRANCHES
        lea     rax, [$ + 16]
        jmp     rax
        align   16, int3
%endrep
        ret
