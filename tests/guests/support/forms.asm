; forms.h describes these.

global sample_forms, sample_forms_end, form_run

%define CF 0x001
%define PF 0x004
%define AF 0x010
%define ZF 0x040
%define SF 0x080
%define OF 0x800

; form UNDEFINED FLAGS, INSTRUCTION
%macro form 2+
        %defstr %%text %2
section .text
%%code: %2
%%end:  ret
section .rodata
%%name: db      %%text, 0
section .data
        dq      %%code, %%end - %%code, %%name, %1
%endmacro

; In each size, with the registers that have the most ways to go wrong.
%macro sizes 2
        form    %1, %2 [rdi], bh
        form    %1, %2 [rdi], sil
        form    %1, %2 [rdi + 2], bx
        form    %1, %2 [rdi - 4], ebx
        form    %1, %2 [rdi + 8 * rcx], r9
%endmacro

%macro loads 2
        form    %1, %2 bx, [rdi]
        form    %1, %2 eax, [rdi + rcx - 3]
        form    %1, %2 r9, [rdi]
%endmacro

%macro unary 2
        form    %1, %2 byte [rdi]
        form    %1, %2 word [rdi]
        form    %1, %2 dword [rdi]
        form    %1, %2 qword [rdi]
%endmacro

%macro arithmetic 2-*
    %assign %%flags %1
    %rep %0 - 1
        %rotate 1
        sizes   %%flags, %1
        loads   %%flags, %1
        form    %%flags, %1 ah, [rdi]
        form    %%flags, %1 byte [rdi], 0x81
        form    %%flags, %1 word [rdi], 0x1234
        form    %%flags, %1 dword [rdi], -3
        form    %%flags, %1 qword [rdi], -0x12345678
    %endrep
%endmacro

%macro shifts 1-*
    %rep %0
        form    AF, %1 byte [rdi], 1
        form    AF | OF, %1 word [rdi], cl
        form    AF | OF, %1 dword [rdi], 13
        form    AF | OF, %1 qword [rdi], 45
        %rotate 1
    %endrep
%endmacro

%macro bit_tests 1-*
    %rep %0
        form    OF | SF | AF | PF, %1 [rdi], r9w
        form    OF | SF | AF | PF, %1 [rdi], r9d
        form    OF | SF | AF | PF, %1 [rdi], r9
        form    OF | SF | AF | PF, %1 dword [rdi], 45
        %rotate 1
    %endrep
%endmacro

%macro conditions 1-*
    %rep %0
        form    0, set%1 [rdi]
        form    0, cmov%1 ebx, [rdi]
        %rotate 1
    %endrep
%endmacro

%macro strings 1-*
    %rep %0
        form    0, %1b
        form    0, %1w
        form    0, rep %1d
        form    0, rep %1q
        %rotate 1
    %endrep
%endmacro

section .data align=8
sample_forms:
        arithmetic 0, mov, add, adc, sub, sbb, cmp
        arithmetic AF, and, or, xor, test
        sizes   0, xchg
        sizes   0, lock xadd
        sizes   0, lock cmpxchg
        form    0, cmpxchg [rdi], ah
        form    0, xadd [rdi], eax
        form    0, lock cmpxchg8b [rdi]
        form    0, lock xchg [rdi], edx
        form    AF, lock or dword [rdi], 0x100
        form    0, movzx ebx, byte [rdi]
        form    0, movzx rbx, word [rdi]
        form    0, movsx bx, byte [rdi]
        form    0, movsx r9, word [rdi]
        form    0, movsxd rax, [rdi]
        form    0, movnti [rdi], rbx
        form    0, mov [rdi], cs
        loads   0, movbe
        form    0, movbe [rdi], bx
        form    0, movbe [rdi], ebx
        unary   0, inc
        unary   0, lock dec
        unary   0, not
        unary   0, neg
        unary   SF | ZF | AF | PF, mul
        unary   SF | ZF | AF | PF, imul
        loads   SF | ZF | AF | PF, imul
        form    SF | ZF | AF | PF, imul bx, [rdi], -5
        form    SF | ZF | AF | PF, imul r9d, [rdi], 0x12345
        form    CF | OF | SF | ZF | AF | PF, div dword [rdi]
        form    CF | OF | SF | ZF | AF | PF, div qword [rdi]
        form    CF | OF | SF | ZF | AF | PF, idiv word [rdi]
        form    CF | OF | SF | ZF | AF | PF, idiv qword [rdi]
        shifts  rol, ror, rcl, rcr, shl, shr, sar
        form    AF | OF, shld [rdi], ebx, 7
        form    AF | OF, shld [rdi], bx, cl
        form    AF | OF, shrd [rdi], rbx, 40
        form    AF | OF, shrd [rdi], ebx, cl
        bit_tests bt, bts, btr, btc
        loads   CF | OF | SF | AF | PF, bsf
        loads   CF | OF | SF | AF | PF, bsr
        loads   OF | SF | AF | PF, tzcnt
        loads   OF | SF | AF | PF, lzcnt
        loads   0, popcnt
        conditions o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
        strings movs, stos, lods, cmps, scas
        form    0, repne scasb
        form    0, repne cmpsw
sample_forms_end:

section .text
%macro each_register 1
        %1      rax, 0
        %1      rcx, 1
        %1      rdx, 2
        %1      rbx, 3
        %1      rsi, 4
        %1      rdi, 5
        %1      r9, 6
%endmacro
%macro load 2
        mov     %1, [r10 + 8 * %2]
%endmacro
%macro save 2
        mov     [r10 + 8 * %2], %1
%endmacro

form_run:
        push    rbx
        mov     r10, rsi
        mov     r11, rdi
        each_register load
        push    qword [r10 + 8 * 7]
        popfq
        call    r11
        pushfq
        pop     qword [r10 + 8 * 7]
        each_register save
        cld
        pop     rbx
        ret

section .note.GNU-stack noalloc noexec nowrite progbits
