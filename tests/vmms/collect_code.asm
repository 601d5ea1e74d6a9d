; The guest of the collect case. It writes ECX words, counting up from EAX, to port DX. Then it uses
; that port in each way that must not be collected, and writes a word to the next port.

global collect_code, collect_code_size

section .rodata
bits 32
collect_code:
    out dx, eax
    inc eax
    loop collect_code

    in eax, dx
    out dx, ax
    out dx, al
    inc edx
    out dx, eax
    hlt
.end:

align 4, db 0
collect_code_size:
    dd collect_code.end - collect_code
