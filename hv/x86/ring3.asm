; The airlock itself: the ways in from ring 3, and the one way out.

%include "offsets.inc"

extern defences, clear_bhb, write_ibpb, handle_call, handle_trap
global call_entry, trap_stubs, start_ring3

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
        mov     rcx, rax
        lea     r8, [rsp - CPU_FRAME]
        call    handle_call
        mov     [rsp + FRAME_RAX], rax

; The one way out to ring 3: after a call, after an NMI, and when a VMM starts. RSP points at
; cpu->frame. If a guest has run on this CPU, its traces in the branch predictor are dealt with
; here, once, however many exits came first. No indirect branch follows the flush, and IRETQ
; serialises, so the BHB sequence needs no LFENCE.
to_ring3:
        cmp     byte [rsp - CPU_FRAME + CPU_FLUSH_PENDING], 0
        je      restore_frame
        cmp     byte [defences + DEFENCES_FLUSH], DEFENCE_IBPB
        je      .barrier
        call    clear_bhb
        jmp     .flushed
.barrier:
        call    write_ibpb
.flushed:
        mov     byte [rsp - CPU_FRAME + CPU_FLUSH_PENDING], 0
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

; void start_ring3(struct frame *frame)
start_ring3:
        mov     rsp, rdi
        xor     ebx, ebx
        xor     ebp, ebp
        xor     r12d, r12d
        xor     r13d, r13d
        xor     r14d, r14d
        xor     r15d, r15d
        jmp     to_ring3

; One stub for each exception. It leaves RAX on the stack, in the error code's place if the CPU
; pushed one, and carries the error code and the vector together in RAX.
align TRAP_STUB_SIZE
trap_stubs:
%assign vector 0
%rep VECTOR_EXCEPTION_COUNT
  %if (VECTORS_WITH_ERROR_CODE >> vector) & 1
        xchg    rax, [rsp]
        shl     rax, 8
        mov     al, vector
  %else
        push    rax
        mov     eax, vector
  %endif
        jmp     trap_entry
        align   TRAP_STUB_SIZE, int3
  %assign vector vector + 1
%endrep

trap_entry:
        finish_frame
        mov     rdi, rsp
        movzx   esi, al
        shr     rax, 8
        mov     rdx, rax
        call    handle_trap
        cmp     word [rsp + FRAME_CS], SELECTOR_KERNEL_CODE
        jne     to_ring3
        jmp     restore_frame                   ; back into ring 0, which flushes when it leaves
