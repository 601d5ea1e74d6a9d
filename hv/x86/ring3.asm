; The airlock itself: the one way out to ring 3. ring0.asm has the ways in.

%include "hv/x86/defence.inc"

extern clear_bhb, write_ibpb, handle_call
global serve_call, to_ring3, restore_frame, leave_with_spec_ctrl

default rel
section .text

; A call of the VMM, whose three arguments are already where C wants them. It stands here so that
; it runs into the way out without a jump.
serve_call:
        mov     rcx, rax
        lea     r8, [rsp - THREAD_FRAME]
        call    handle_call
        mov     [rsp + FRAME_RAX], rax

; The one way out to ring 3: after a call, an interrupt or an NMI, and when a thread starts. RSP
; points at thread->frame. If a guest has run on this CPU, its traces in the branch predictor are
; dealt with here, once, however many exits came first. No indirect branch follows the flush, and
; IRETQ serialises, so the BHB sequence needs no LFENCE.
to_ring3:
        mov     rsi, [rsp - THREAD_FRAME + THREAD_CPU]
        cmp     byte [rsi + CPU_FLUSH_PENDING], 0
        je      .clean
        cmp     byte [defences + DEFENCES_FLUSH], DEFENCE_IBPB
        je      .barrier
        call    clear_bhb
        jmp     .flushed
.barrier:
        call    write_ibpb
.flushed:
        mov     byte [rsi + CPU_FLUSH_PENDING], 0
.clean:
        test_legacy_ibrs
        je      drop_ibrs
restore_frame:
        pop     r11
        pop     r10
        pop     r9
        pop     r8
        pop     rdi
        pop     rsi
        pop     rdx
        pop     rcx
        pop     rax
        iretq

; Ring 3 is much faster without legacy IBRS. Both flushes contain returns, and so come first.
drop_ibrs:
        mov     eax, [defences + DEFENCES_SPEC_CTRL]
        and     eax, ~SPEC_CTRL_IBRS
leave_with_spec_ctrl:
        set_spec_ctrl
        jmp     restore_frame
