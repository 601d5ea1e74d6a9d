; The IBPB flush; the other one is in bhb.asm. defence.c chooses its parameters.

%include "hv/x86/defence.inc"

global write_ibpb

default rel
section .text align=64

; Makes the CPU forget the indirect-branch targets that it has learnt. On Zen 1 to 3 the barrier
; leaves return predictions alone, so there the return stack is overwritten too.
; Destroys RAX, RCX and RDX.
write_ibpb:
        mov     ecx, MSR_PRED_CMD
        mov     eax, [defences + DEFENCES_IBPB_COMMAND]
        xor     edx, edx
        wrmsr
        cmp     byte [defences + DEFENCES_IBPB_FILL], 0
        jne     .fill
        ret
.fill:
        fill_rsb
        ret
