; The airlock itself: the ways in from ring 3, and the one way out.

%include "hv/x86/spec_ctrl.inc"

extern clear_bhb, write_ibpb, handle_call, handle_trap
global call_entry, trap_stubs, trap_stubs_end, to_ring3

default rel
section .text

; Completes a struct frame whose RAX is already pushed. Ring 3 may have set DF, which C code does
; not expect, or AC, which would suspend SMAP.
%macro finish_frame 0
        push    rcx
        push    rdx
        push    rsi
        push    rdi
        push    r8
        push    r9
        push    r10
        push    r11
        push    0
        popfq
%endmacro

; INT 0x80. The VMM's three arguments are already where C wants them.
call_entry:
        push    rax
        finish_frame
        test_legacy_ibrs
        je      raise_ibrs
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

; Legacy IBRS shields ring 0 only from what ran before it was written, so every entry writes it.
raise_ibrs:
        set_ring0_spec_ctrl
        mov     rax, [rsp + FRAME_RAX]
        mov     rdx, [rsp + FRAME_RDX]
        jmp     serve_call

; Ring 3 runs without it, being much faster so. Both flushes contain returns, and must come first.
drop_ibrs:
        mov     eax, [defences + DEFENCES_SPEC_CTRL]
        and     eax, ~SPEC_CTRL_IBRS
leave_with_spec_ctrl:
        set_spec_ctrl
        jmp     restore_frame

; One stub for each exception, and a last one for all interrupts. It leaves RAX on the stack, in the
; error code's place if the CPU pushed one, and carries the error code and the vector together in RAX.
align TRAP_STUB_SIZE
trap_stubs:
%assign vector 0
%rep VECTOR_EXCEPTION_COUNT + 1
  %if (VECTORS_WITH_ERROR_CODE >> vector) & 1
        xchg    rax, [rsp]
        shl     rax, 8
        mov     al, vector
  %else
        push    rax
        mov     eax, vector
  %endif
  %if vector == VECTOR_DB
        jmp     debug_entry
  %else
        jmp     trap_entry
  %endif
        align   TRAP_STUB_SIZE, int3
  %assign vector vector + 1
%endrep
trap_stubs_end:

; Ring 0 sets no debug trap, so one that comes there was held over from the VMM or a guest. It is
; dropped at once: just after an SVM exit TR is still the guest's, and would mislead find_cpu.
debug_entry:
        cmp     word [rsp - FRAME_RAX + FRAME_CS], SELECTOR_KERNEL_CODE
        jne     trap_entry
        finish_frame
        jmp     restore_frame                   ; back into ring 0

; Ring 0 too may be interrupted with IBRS dropped: asleep, or on its way to ring 3 or a guest. It
; gets back the value that it had.
trap_entry:
        finish_frame
        mov     rdi, rsp
        mov     rsi, rax
        find_cpu
        mov     eax, [rdx + CPU_SPEC_CTRL]
        push    rax
        push    rax                             ; keeps the stack aligned
        test_legacy_ibrs
        jne     .handle
        set_ring0_spec_ctrl
.handle:
        mov     rdx, rsi
        shr     rdx, 8
        movzx   esi, sil
        call    handle_trap
        pop     rax
        pop     rax
        cmp     word [rsp + FRAME_CS], SELECTOR_KERNEL_CODE
        jne     to_ring3
        test_legacy_ibrs
        je      leave_with_spec_ctrl
        jmp     restore_frame                   ; back into ring 0, which flushes when it leaves
