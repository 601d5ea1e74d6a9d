; The entry point. RDI holds the boot record.

%include "offsets.inc"

extern boot_cpu, hv_main
global start, load_segments

section .text

start:
        lea     rsp, [rel boot_cpu + CPU_FRAME]
        call    hv_main
        ud2

; Drops the firmware's selectors. In 64-bit ring 0 every one but CS may be null.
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
