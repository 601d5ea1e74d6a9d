; The guest of ways.c: for each way, a loop in flat 32-bit mode that takes it once in each turn.
; The code runs at any address. EBX points to a flag in RAM.
;
; A loop that waits sets IF, or Bochs would hold back the host's interrupts. The guest gets none.

UNUSED_PORT     equ 0x80                ; as in ways.c
OUTSIDE_RAM     equ 0x10000000
%define BATCH   8

global ways_start, ways_end, way_port, way_mmio, way_halt, way_spin, way_batch, way_doorbell

        section .rodata
        bits 32
ways_start:

way_port:
        in      al, UNUSED_PORT
        out     UNUSED_PORT, al
        jmp     way_port

way_mmio:
        mov     eax, [OUTSIDE_RAM]
        mov     [OUTSIDE_RAM], eax
        jmp     way_mmio

way_halt:
        hlt
        jmp     way_halt

way_spin:
        sti
        mov     byte [ebx], 1
        jmp     way_spin

; KVM serves CPUID without leaving the kernel.
way_batch:
%rep BATCH
        xor     eax, eax
        cpuid
%endrep
        out     UNUSED_PORT, al
        jmp     way_batch

; The write wakes another process, which takes the flag down.
way_doorbell:
        sti
        mov     byte [ebx], 1
        out     UNUSED_PORT, al
.wait:
        cmp     byte [ebx], 0
        jne     .wait
        hlt
        jmp     way_doorbell

ways_end:

        section .note.GNU-stack noalloc noexec nowrite progbits
