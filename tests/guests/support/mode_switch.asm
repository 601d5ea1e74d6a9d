; Leaves long mode for the mode that `machine` describes, runs until an exception, and comes back.
; Both journeys pass through 32-bit protected mode without paging. See Intel SDM volume 3, "Mode
; Switching" and "Switching Out of IA-32e Mode Operation".

CODE_64         equ 0x08
FLAT_DATA       equ 0x10
CODE_32         equ 0x18
CODE_16         equ 0x20
STACK_16        equ 0x28
HIGH_SEGMENT    equ 0xfffc
HIGH_BASE       equ HIGH_SEGMENT * 16

CR0_PE          equ 1 << 0
CR0_ET          equ 1 << 4
CR0_PG          equ 1 << 31
CR4_PAE         equ 1 << 5
MSR_EFER        equ 0xc0000080
EFER_LME        equ 1 << 8

ENTRY_SIZE      equ 16
CODE_SIZE       equ 32
STACK_SIZE      equ 256

%assign VECTOR_COUNT 32

; struct machine in modes.c.
struc m
    .cr0:       resq 1
    .cr3:       resq 1
    .cr4:       resq 1
    .efer:      resq 1
    .rip:       resq 1
    .rflags:    resq 1
    .rcx:       resq 1
    .rdx:       resq 1
    .rsi:       resq 1
    .rdi:       resq 1
    .es:        resq 1
    .cs:        resq 1
    .ss:        resq 1
    .ds:        resq 1
    .fs:        resq 1
    .gs:        resq 1
    .frame:     resq 1
    .idt:       resq 2
endstruc

; trial_in BITS, REGISTER_PREFIX, PUSH_SIZE, RETURN, STACK_BASE
; Starts the trial, and defines the stubs that catch its end. Only SS is fit to reach `machine`.
%macro trial_in 5
    %if %1 == 64
        %define field(name) [machine + m. %+ name]
    %else
        %define field(name) [ss:machine + m. %+ name - %5]
    %endif
    mov %{2}sp, trial_stack_top - %5
    push %3 field(ss)
    push %3 trial_stack_top - %5
    push %3 field(rflags)
    push %3 field(cs)
    push %3 field(rip)
    mov es, field(es)
    mov ds, field(ds)
    mov fs, field(fs)
    mov gs, field(gs)
    mov %{2}cx, field(rcx)
    mov %{2}dx, field(rdx)
    mov %{2}si, field(rsi)
    mov %{2}di, field(rdi)
    %4

    align ENTRY_SIZE
entries_%1:
    %assign vector 0
    %rep VECTOR_COUNT
        push vector
        jmp near caught_%1
        align ENTRY_SIZE
        %assign vector vector + 1
    %endrep
caught_%1:
    mov field(rcx), %{2}cx
    mov field(rsi), %{2}si
    mov field(rdi), %{2}di
    mov field(frame), %{2}sp
%endmacro

global switch_and_run, machine, trial_code, trial_stack_top, entries_16, entries_32, entries_64

section .text
bits 64
switch_and_run:
    ; The upper halves of registers do not survive outside 64-bit mode.
    push rbx
    push rbp
    push r12
    push r13
    push r14
    push r15
    pushf
    mov [home_rsp], rsp
    mov rax, cr3
    mov [home_cr3], rax
    push CODE_32
    push leave_long_mode
    retfq

bits 32
leave_long_mode:
    mov eax, CR0_PE | CR0_ET
    mov cr0, eax
    mov ecx, MSR_EFER
    mov eax, [machine + m.efer]
    xor edx, edx
    wrmsr
    mov eax, [machine + m.cr4]
    mov cr4, eax
    mov eax, [machine + m.cr3]
    mov cr3, eax
    lidt [machine + m.idt]

    mov eax, [machine + m.cr0]
    test eax, CR0_PE
    jnz .protected
    jmp CODE_16:to_real_mode - HIGH_BASE
.protected:
    mov cr0, eax
    test dword [machine + m.efer], EFER_LME
    jz in_protected_mode
    jmp CODE_64:in_long_mode

bits 16
to_real_mode:
    mov cx, STACK_16
    mov ss, cx
    mov cr0, eax
    jmp HIGH_SEGMENT:in_real_mode - HIGH_BASE
in_real_mode:
    mov cx, HIGH_SEGMENT
    mov ss, cx
    [warning push]
    [warning -number-overflow]                  ; the offsets fit once the linker has added 1 MiB
    trial_in 16, e, word, iret, HIGH_BASE
    [warning pop]
    mov eax, CR0_PE | CR0_ET
    mov cr0, eax
    jmp dword CODE_32:go_home

bits 64
in_long_mode:
    trial_in 64, r, qword, iretq, 0
    push CODE_32
    push go_home
    retfq

bits 32
in_protected_mode:
    trial_in 32, e, dword, iretd, 0
go_home:
    mov eax, FLAT_DATA
    mov ss, eax
    mov ds, eax
    mov es, eax
    mov eax, CR0_PE | CR0_ET
    mov cr0, eax
    mov ecx, MSR_EFER
    mov eax, EFER_LME
    xor edx, edx
    wrmsr
    mov eax, CR4_PAE
    mov cr4, eax
    mov eax, [home_cr3]
    mov cr3, eax
    mov eax, CR0_PG | CR0_PE | CR0_ET
    mov cr0, eax
    jmp CODE_64:at_home

bits 64
at_home:
    mov rsp, [home_rsp]
    popf
    pop r15
    pop r14
    pop r13
    pop r12
    pop rbp
    pop rbx
    ret

; Not in .bss, which is beyond real mode's reach. The linker objects if .data is too.
section .data align=16
machine:            times m_size db 0
home_rsp:           dq 0
home_cr3:           dq 0
trial_code:         times CODE_SIZE db 0
    align 16, db 0
trial_stack:        times STACK_SIZE db 0
trial_stack_top:
