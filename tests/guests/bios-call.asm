; Goes down to real mode and asks the BIOS to print, as a kernel does that was written for one.

%include "tests/guests/support/flat.inc"

LOW     equ 0x8000

        multiboot_header
bits 32
start:  mov     esi, low
        mov     edi, LOW
        mov     ecx, end - low
        rep movsb
        lgdt    [gdt_pointer]
        jmp     8:LOW

gdt:    dq      0, 0x00009b000000ffff, 0x000093000000ffff
gdt_pointer:
        dw      $ - gdt - 1
        dd      gdt

bits 16
low:    mov     ax, 16
        mov     ss, ax
        set     cr0, CR0_ET
        jmp     0:LOW + .real - low
.real:  xor     ax, ax
        mov     ss, ax
        mov     sp, LOW
        mov     ax, 0x0e21
        int     0x10
        out     LAB_PORT_EXIT, al
end:
