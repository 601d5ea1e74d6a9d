; Gives every exception the same frame, and calls trap_handle with it.

%assign VECTOR_COUNT 128
%assign HAS_ERROR_CODE 1 << 8 | 0x1f << 10 | 1 << 17 | 1 << 21 | 3 << 29

%define CALLER_SAVED rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
CALLER_SAVED_SIZE equ 9 * 8

%macro push_all 1-*
    %rep %0
        push %1
        %rotate 1
    %endrep
%endmacro

%macro pop_all 1-*
    %rep %0
        %rotate -1
        pop %1
    %endrep
%endmacro

extern trap_handle
global trap_entries

section .rodata align=8
trap_entries:

%assign vector 0
%rep VECTOR_COUNT
section .rodata
    dq entry_%[vector]
section .text
entry_%[vector]:
    %if vector >= 32 || !(HAS_ERROR_CODE >> vector & 1)
        push 0
    %endif
    push vector
    jmp handle
    %assign vector vector + 1
%endrep

handle:
    push_all CALLER_SAVED
    lea rdi, [rsp + CALLER_SAVED_SIZE]
    cld
    call trap_handle
    pop_all CALLER_SAVED
    add rsp, 2 * 8                              ; the vector and the error code
    iretq
