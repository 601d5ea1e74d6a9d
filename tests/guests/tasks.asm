; VMX leaves a hardware task switch to the hypervisor. This takes each way into one.

%define NAME "tasks"
%include "tests/guests/support/flat.inc"

FIRST           equ FREE_SELECTOR
SECOND          equ FREE_SELECTOR + 8
GATE            equ FREE_SELECTOR + 16
FIRST_TSS       equ FREE_RAM
SECOND_TSS      equ FREE_RAM + 0x100
SECOND_STACK    equ FREE_RAM + 0x1000
POINTERS        equ FREE_RAM + 0x1000           ; one set of PAE's top entries for each task
DIRECTORY       equ FREE_RAM + 0x2000
ALIAS           equ 0x40000000                  ; of address 0, in the second task only

TSS_CR3         equ 0x1c
TSS_EIP         equ 0x20
TSS_EFLAGS      equ 0x24
TSS_EBX         equ 0x34
TSS_ESP         equ 0x38
TSS_ES          equ 0x48                        ; then CS, SS and DS
TYPE_AT         equ 5
AVAILABLE       equ 0x89
BUSY            equ 0x8b
EFLAGS_NT       equ 1 << 14
DR7_LOCAL_EXACT equ 0x500
SOFTWARE        equ 0x30
APIC_COMMAND    equ 0xfee00300
BAD_SELECTOR    equ 0x1230

%macro describe 2                               ; selector, TSS
        mov     dword [gdt + %1], (%2 & 0xffff) << 16 | 0x67
        mov     dword [gdt + %1 + 4], AVAILABLE << 8 | %2 >> 16
%endmacro

%macro task_gate 1                              ; at that address
        mov     dword [%1], SECOND << 16
        mov     dword [%1 + 4], 0x8500
%endmacro

; The second task starts there next time.
%macro second_at 1
        mov     dword [SECOND_TSS + TSS_EIP], %1
        mov     dword [SECOND_TSS + TSS_EFLAGS], 2
        mov     dword [SECOND_TSS + TSS_ESP], SECOND_STACK
        mov     dword [SECOND_TSS + TSS_EBX], 0x2222
%endmacro

%macro check_types 3                            ; name, first, second
        movzx   eax, byte [gdt + FIRST + TYPE_AT]
        mov     ah, [gdt + SECOND + TYPE_AT]
        check   %1, eax, %2 | %3 << 8
%endmacro

%macro check_nested 2
        pushfd
        pop     eax
        and     eax, EFLAGS_NT
        check   %1, eax, %2
%endmacro

        multiboot_header
        flat_runtime

main:   describe FIRST, FIRST_TSS
        describe SECOND, SECOND_TSS
        task_gate gdt + GATE
        mov     dword [SECOND_TSS + TSS_ES], DATA
        mov     dword [SECOND_TSS + TSS_ES + 4], CODE_32
        mov     dword [SECOND_TSS + TSS_ES + 8], DATA
        mov     dword [SECOND_TSS + TSS_ES + 12], DATA
        xor     eax, eax
        lldt    ax
        mov     ax, FIRST
        ltr     ax
        mov     ebx, 0x1111

        second_at jumped
        jmp     SECOND:0
        check   "JMP keeps the registers", ebx, 0x1111
        check_types "JMP back", BUSY, AVAILABLE
        check   "the second task is saved", [SECOND_TSS + TSS_EBX], 0x2223
        mov     eax, cr0
        and     eax, CR0_TS
        check   "CR0.TS", eax, CR0_TS

        second_at nested
        call    GATE:0
        check_types "IRET after CALL", BUSY, AVAILABLE
        check_nested "NT after IRET", 0

        task_gate IDT + 8 * SOFTWARE
        second_at nested
        int     SOFTWARE
        check   "INT returns past itself", [visits], 2

        task_gate IDT + 8 * 2
%rep 2                                          ; the task's IRET lets the next one in
        second_at nested
        mov     dword [APIC_COMMAND], 0x4400
        jmp     $ + 2                           ; QEMU notices it only at a branch
%endrep
        check   "NMIs", [visits], 4

        task_gate IDT + 8 * VECTOR_GP
        second_at protection_fault
        mov     ecx, BAD_SELECTOR
faulty: mov     fs, ecx
        check   "the handler skips this", 0, 1
mended:
        mov     dword [DIRECTORY], 0x83
        mov     dword [DIRECTORY + 8], 0x200083
        mov     dword [POINTERS], DIRECTORY + 1
        mov     dword [POINTERS + 32], DIRECTORY + 1
        mov     dword [POINTERS + 40], DIRECTORY + 1
        mov     dword [FIRST_TSS + TSS_CR3], POINTERS
        mov     dword [SECOND_TSS + TSS_CR3], POINTERS + 32
        set     cr3, POINTERS
        set     cr4, CR4_PAE
        set     cr0, CR0_PG | CR0_ET | CR0_PE
        set     dr7, DR7_LOCAL_EXACT
        mov     byte [gdt + SECOND + 7], 0x80   ; its base is now on no page
        try     call SECOND:0
        check   "a TSS on no page", eax, 14
        check   "leaves DR7 alone", dr7, DR7_LOCAL_EXACT
        mov     byte [gdt + SECOND + 7], 0
        second_at paged
        call    SECOND:0
        check   "CR3 comes back", cr3, POINTERS
        try     mov eax, [ALIAS]
        check   "with its own top entries", eax, 14
        ret

jumped: check   "the new registers", ebx, 0x2222
        check   "the new stack", esp, SECOND_STACK
        check_types "JMP", AVAILABLE, BUSY
        check_nested "NT after JMP", 0
        inc     ebx
        jmp     FIRST:0

nested: check_types "nested", BUSY, BUSY
        check_nested "NT", EFLAGS_NT
        check   "the link", [SECOND_TSS], FIRST
        check   "no error code", esp, SECOND_STACK
        inc     dword [visits]
        iret

protection_fault:
        pop     eax
        check   "the error code", eax, BAD_SELECTOR
        check   "a fault returns to its instruction", [FIRST_TSS + TSS_EIP], faulty
        mov     dword [FIRST_TSS + TSS_EIP], mended
        iret

paged:  check   "CR3", cr3, POINTERS + 32
        check   "the new top entries", [ALIAS + LOAD_ADDRESS], 0x1badb002
        iret

visits: dd      0
