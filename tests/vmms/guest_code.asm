; The probe's guest. It aims every fast system call at the address in EBX, with the stack in ESI,
; and then exits for ever. A hypervisor that left those MSRs live would let ring 3 use them.

%include "abi/lab.inc"

MSR_SYSENTER_CS     equ 0x174
MSR_SYSENTER_ESP    equ 0x175
MSR_SYSENTER_EIP    equ 0x176
MSR_EFER            equ 0xc0000080
MSR_STAR            equ 0xc0000081
MSR_LSTAR           equ 0xc0000082
MSR_CSTAR           equ 0xc0000083
EFER_SCE            equ 1 << 0
CODE_SELECTOR       equ 0x08

; write_msr NUMBER, HIGH, LOW
%macro write_msr 3
    mov ecx, %1
    mov edx, %2
    mov eax, %3
    wrmsr
%endmacro

global guest_code, guest_code_size

section .rodata
bits 32
guest_code:
    write_msr MSR_EFER, 0, EFER_SCE
    write_msr MSR_STAR, CODE_SELECTOR, ebx
    write_msr MSR_LSTAR, 0, ebx
    write_msr MSR_CSTAR, 0, ebx
    write_msr MSR_SYSENTER_CS, 0, CODE_SELECTOR
    write_msr MSR_SYSENTER_ESP, 0, esi
    write_msr MSR_SYSENTER_EIP, 0, ebx
.exit:
    out LAB_PORT_EXIT, al
    jmp .exit
.end:

align 4, db 0
guest_code_size:
    dd guest_code.end - guest_code
