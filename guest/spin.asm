; The guest of vmm-user/ways/: it never exits by itself, and counts its passes in EBX. A pass is
; long, so that a trace holds few branches.

bits 32

again:
        inc     ebx
        times   250 nop
        jmp     again
