; Makes a call with a known value in every register, and notes which ones it changed.

%define VMM_CALL_VECTOR 0x80
%define PATTERN         0x1122334455667788

; Bit N of the result stands for the Nth of these.
%define WATCHED rdi, rsi, rdx, rcx, rbx, rbp, r8, r9, r10, r11, r12, r13, r14, r15
%define UNUSED rcx, rbx, rbp, r8, r9, r10, r11, r12, r13, r14, r15

%macro fill 1-*
    %assign value PATTERN
    %rep %0
        mov %1, value
        %assign value value + 0x0101010101010101
        %rotate 1
    %endrep
%endmacro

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

%macro pop_and_compare 1-*
    %assign index %0
    %rep %0
        %rotate -1
        %assign index index - 1
        cmp %1, [rsp]
        je %%same_%[index]
        or dword [changed_registers], 1 << index
    %%same_%[index]:
        add rsp, 8
    %endrep
%endmacro

default rel
global watched_call, changed_registers

section .text

; int64_t watched_call(uint64_t first, uint64_t second, uint64_t third, uint64_t number)
watched_call:
    push_all UNUSED
    mov rax, rcx
    fill UNUSED
    push_all WATCHED
    int VMM_CALL_VECTOR
    mov dword [changed_registers], 0
    pop_and_compare WATCHED
    pop_all UNUSED
    ret

section .bss
changed_registers: resd 1
