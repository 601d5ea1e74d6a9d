; The guest of events.c. EBX counts its steps; the handler notes the step in ECX, and counts in EDI.

%include "abi/lab.inc"

global events_code, events_code_size

LOADED_AT       equ 0x1000
VECTOR          equ 0x40
CODE_SELECTOR   equ 8
INTERRUPT_GATE  equ 0x8e00
EFLAGS_TF       equ 1 << 8
MSR_EFER        equ 0xc0000080
EFER_LME        equ 1 << 8
PAGING_AND_NE   equ 0x80000031

%define at(label) (LOADED_AT + label - events_code)

section .rodata

bits 32
events_code:
        lgdt    [at(gdt_pointer)]
        lidt    [at(idt_pointer)]
        mov     esp, LOADED_AT
        out     LAB_PORT_EXIT, al

        sti
        out     LAB_PORT_EXIT, al               ; in the shadow of STI, which ends with it
        inc     ebx
        cli
        out     LAB_PORT_EXIT, al

        sti
        inc     ebx
        inc     ebx
        cli
        out     LAB_PORT_EXIT, al

        sti
        nop
        outsb                                   ; the VMM sets TF
        nop
        cli
        out     LAB_PORT_EXIT, al

        test    ebp, ebp
        jnz     $
        mov     ecx, MSR_EFER
        mov     eax, EFER_LME
        xor     edx, edx
        wrmsr
        mov     eax, PAGING_AND_NE
        mov     cr0, eax                        ; without PAE
fault:  mov     eax, cr0
        out     LAB_PORT_EXIT, al
        jmp     $

trap:   inc     esi
        mov     edx, edi
        and     dword [esp + 8], ~EFLAGS_TF
        iret

handler:
        mov     ecx, ebx
        inc     edi
        iret

gdt:    dq      0, 0x00cf9b000000ffff
gdt_pointer:
        dw      $ - gdt - 1
        dd      at(gdt)

%macro gate 2                                   ; vector, handler
        times   8 * %1 - ($ - idt) db 0
        dw      at(%2), CODE_SELECTOR, INTERRUPT_GATE, 0
%endmacro
idt:    gate    1, trap
        gate    13, fault
        gate    VECTOR, handler
idt_pointer:
        dw      $ - idt - 1
        dd      at(idt)

events_code_size:
        dd      $ - events_code
