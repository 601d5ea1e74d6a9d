; Where each CPU but the first begins: in real mode, on a copy of this below 1 MiB. It goes straight
; to long mode, and on to the hypervisor's entry point. bridge.c fills in struct start_data.

global start_code, start_code_size

CR0_LONG_MODE   equ 0x80000031                  ; PG, NE, ET and PE; the caches are on
CR4_PAE         equ 1 << 5
MSR_EFER        equ 0xc0000080
EFER_LME        equ 1 << 8
CODE_64         equ 0x00209b0000000000
CODE_SELECTOR   equ 8

%define at(label) (label - start_code)

section .data

bits 16
start_code:
        jmp     short real_mode
        align   8, db 0
entry:  dq      0                               ; struct start_data
tables: dq      0

gdt:    dq      0, CODE_64
gdt_pointer:
        dw      gdt_pointer - gdt - 1
        dd      0
long_mode_pointer:
        dd      0
        dw      CODE_SELECTOR

real_mode:
        mov     ax, cs
        mov     ds, ax
        movzx   ebx, ax
        shl     ebx, 4
        lea     eax, [ebx + at(gdt)]
        mov     [at(gdt_pointer) + 2], eax
        lea     eax, [ebx + at(long_mode)]
        mov     [at(long_mode_pointer)], eax
        o32 lgdt [at(gdt_pointer)]

        mov     eax, CR4_PAE
        mov     cr4, eax
        mov     eax, [at(tables)]
        mov     cr3, eax
        mov     ecx, MSR_EFER
        mov     eax, EFER_LME
        xor     edx, edx
        wrmsr
        mov     eax, CR0_LONG_MODE
        mov     cr0, eax
        jmp     dword far [at(long_mode_pointer)]

bits 64
long_mode:
        xor     edi, edi
        jmp     [rel entry]

        align   8, db 0
start_code_size:
        dq      at(start_code_size)
