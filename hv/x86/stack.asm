; void stack_switch(uint64_t *from, uint64_t to)
;
; A stack that is not running ends in a struct parked (thread.c).

global stack_switch

section .text

stack_switch:
        push    rbx
        push    rbp
        push    r12
        push    r13
        push    r14
        push    r15
        mov     [rdi], rsp
        mov     rsp, rsi
        pop     r15
        pop     r14
        pop     r13
        pop     r12
        pop     rbp
        pop     rbx
        ret
