; A refused RDMSR or WRMSR raises #GP, on which the firmware would hang. So for that one instruction
; the CPU gets a copy of the firmware's exception gates, in which the gate for #GP is ours.

global msr_try_read, msr_try_write

EXCEPTION_COUNT equ 32
VECTOR_GP       equ 13
GATE_SIZE       equ 16
INTERRUPT_GATE  equ 0x8e00                      ; present, ring 0, on the same stack
MSR_OPCODE_SIZE equ 2
RFLAGS_CF       equ 1

struc frame
.gates:         resb EXCEPTION_COUNT * GATE_SIZE
.our_limit:     resw 1
.our_base:      resq 1
.their_limit:   resw 1
.their_base:    resq 1
                alignb 8
endstruc

default rel
section .text

; Runs the instruction %1 for the MSR in EDI, and leaves in R8B whether the CPU accepted it.
; RAX and RDX are the instruction's. Destroys RCX, RSI, RDI and R9.
%macro try 1
        mov     r9d, edi
        pushfq
        cli
        sub     rsp, frame_size
        sidt    [rsp + frame.their_limit]
        mov     rsi, [rsp + frame.their_base]
        mov     rdi, rsp
        mov     ecx, EXCEPTION_COUNT * GATE_SIZE
        rep movsb

        lea     rdi, [rsp + VECTOR_GP * GATE_SIZE]
        lea     rsi, [refused]
        mov     [rdi], si
        mov     [rdi + 2], cs
        mov     word [rdi + 4], INTERRUPT_GATE
        shr     rsi, 16
        mov     [rdi + 6], rsi                  ; the rest of the address, and zeros
        mov     word [rsp + frame.our_limit], EXCEPTION_COUNT * GATE_SIZE - 1
        mov     [rsp + frame.our_base], rsp
        lidt    [rsp + frame.our_limit]

        mov     ecx, r9d
        clc
        %1
        setnc   r8b

        lidt    [rsp + frame.their_limit]
        add     rsp, frame_size
        popfq
%endmacro

; Goes on after the instruction, with the carry flag set.
refused:
        add     rsp, 8                          ; the error code
        add     qword [rsp], MSR_OPCODE_SIZE
        or      byte [rsp + 16], RFLAGS_CF
        iretq

; bool msr_try_read(uint32_t msr, uint64_t *value), which stores 0 if it is refused
msr_try_read:
        mov     r10, rsi
        xor     eax, eax
        xor     edx, edx
        try     rdmsr
        mov     [r10], eax
        mov     [r10 + 4], edx
        movzx   eax, r8b
        ret

; bool msr_try_write(uint32_t msr, uint64_t value)
msr_try_write:
        mov     eax, esi
        mov     rdx, rsi
        shr     rdx, 32
        try     wrmsr
        movzx   eax, r8b
        ret

section .note.GNU-stack noalloc noexec nowrite progbits
