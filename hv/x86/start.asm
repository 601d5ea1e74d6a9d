; The entry point of every CPU. RDI holds the boot record on the first, and 0 on the others.

%include "offsets.inc"

extern starting_cpu, start_first_cpu, start_other_cpu
global start, load_segments

section .text

start:
        mov     rsp, [rel starting_cpu]
        add     rsp, CPU_STACK_END
        test    rdi, rdi
        jz      .other
        call    start_first_cpu
.other:
        call    start_other_cpu

; In 64-bit ring 0 every selector but CS may be null.
load_segments:
        xor     eax, eax
        mov     ss, eax
        mov     ds, eax
        mov     es, eax
        mov     fs, eax
        mov     gs, eax
        lldt    ax
        pop     rax
        push    SELECTOR_KERNEL_CODE
        push    rax
        retfq
