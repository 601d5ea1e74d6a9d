; The parts of state.c that need every register to themselves.

%define GENERAL_REGISTERS rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
%define CALLEE_SAVED rbx, rbp, r12, r13, r14, r15

; each INSTRUCTION, REGISTERS...
%macro each 2-*
    %define %%instruction %1
    %rep %0 - 1
        %rotate 1
        %%instruction %1
    %endrep
%endmacro

%macro each_reversed 2-*
    %define %%instruction %1
    %rep %0 - 1
        %rotate -1
        %%instruction %1
    %endrep
%endmacro

default rel
global run_with_registers, do_out, do_in, do_cpuid, do_syscall, syscall_entry

section .text

; void run_with_registers(struct registers *registers, void (*routine)(void))
; Loads the registers, calls the routine, and stores them again. The structure is used as a stack.
run_with_registers:
    each push, CALLEE_SAVED
    pushf
    mov [routine], rsi
    mov [caller_rsp], rsp

    mov rsp, rdi
    each pop, GENERAL_REGISTERS
    popf
    mov [structure_end], rsp
    mov rsp, [caller_rsp]
    call [routine]
    mov rsp, [structure_end]
    pushf
    each_reversed push, GENERAL_REGISTERS

    mov rsp, [caller_rsp]
    popf
    each_reversed pop, CALLEE_SAVED
    ret

do_out:
    out dx, al
    ret

do_in:
    in al, dx
    ret

do_cpuid:
    cpuid
    ret

; Comes back with the handler's CS in RAX and its RFLAGS in RDX.
do_syscall:
    syscall
    ret

syscall_entry:
    mov eax, cs
    pushf
    pop rdx
    jmp rcx

section .bss
routine:        resq 1
caller_rsp:     resq 1
structure_end:  resq 1
