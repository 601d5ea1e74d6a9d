; The guest of events.c. EBX counts its steps; the handler notes the step in ECX, and counts in EDI.

%include "abi/lab.inc"

global events_code, events_code_size

LOADED_AT       equ 0x1000
VECTOR          equ 0x40
CODE_SELECTOR   equ 8
INTERRUPT_GATE  equ 0x8e00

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
        jmp     $

handler:
        mov     ecx, ebx
        inc     edi
        iret

gdt:    dq      0, 0x00cf9b000000ffff
gate:   dw      at(handler), CODE_SELECTOR, INTERRUPT_GATE, 0
gdt_pointer:
        dw      gate - gdt - 1
        dd      at(gdt)
idt_pointer:
        dw      8 * VECTOR + 7
        dd      at(gate) - 8 * VECTOR

events_code_size:
        dd      $ - events_code
