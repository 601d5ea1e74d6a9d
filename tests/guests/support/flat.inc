; For a 32-bit guest in one flat file, which supplies `main` and defines NAME. It reports as check.c
; does. The guest's own header comes first, and enters at `start`, which keeps EBX.

%include "abi/lab.inc"

LOAD_ADDRESS    equ 0x100000
STACK_TOP       equ 0x200000
IDT             equ 0x200000
FREE_RAM        equ 0x201000
CODE_32         equ 0x08
DATA            equ 0x10
CODE_64         equ 0x18
FREE_SELECTOR   equ 0x20                        ; and seven more
NO_FAULT        equ 0xff
STUB_SIZE       equ 8

CR0_PE          equ 1 << 0
CR0_TS          equ 1 << 3
CR0_ET          equ 1 << 4
CR0_NE          equ 1 << 5
CR0_CD          equ 1 << 30
CR0_PG          equ 1 << 31
CR4_PAE         equ 1 << 5
VECTOR_GP       equ 13

%macro multiboot_header 0
        dd      0x1badb002, 1 << 16, -(0x1badb002 + (1 << 16))
        dd      LOAD_ADDRESS, LOAD_ADDRESS, 0, 0, start
%endmacro

; check NAME, GOT, WANTED. It changes only EAX and the flags.
%macro check 3
        mov     eax, %2
        push    dword %3
        call    compare
        db      %1, 0
%endmacro

; try INSTRUCTION. EAX becomes the vector of its fault, or NO_FAULT.
%macro try 1+
        mov     [stack_at_try], esp
        mov     dword [resume], %%after
        %1
        mov     eax, NO_FAULT
%%after:
        mov     dword [resume], unexpected
%endmacro

; set CONTROL REGISTER, VALUE. It changes EAX.
%macro set 2
        mov     eax, %2
        mov     %1, eax
%endmacro

%macro flat_runtime 0
bits 32
start:  lgdt    [cs:gdt_pointer]
        jmp     CODE_32:.flat
.flat:  mov     eax, DATA
        mov     ds, eax
        mov     es, eax
        mov     fs, eax
        mov     gs, eax
        mov     ss, eax
        mov     esp, STACK_TOP
        cld
        xor     ecx, ecx
.gate:  lea     eax, [stubs + STUB_SIZE * ecx]
        mov     [IDT + 8 * ecx], ax
        mov     dword [IDT + 8 * ecx + 2], 0x8e00 << 16 | CODE_32
        mov     word [IDT + 8 * ecx + 6], LOAD_ADDRESS >> 16
        inc     cl
        cmp     cl, 32
        jb      .gate
        lidt    [idt_pointer]
        call    main
report: mov     esi, .name
        call    put_text
        mov     eax, [checks]
        call    put_decimal
        call    put_text
        mov     eax, [failures]
        call    put_decimal
        call    put_text
        cmp     dword [failures], 0
        setne   al
        out     LAB_PORT_EXIT, al
.name:  db      NAME, ": ", 0, " checks, ", 0, " failed", 10, 0

align STUB_SIZE
stubs:
%assign vector 0
%rep 32
        mov     al, vector
        jmp     near faulted
        align   STUB_SIZE
  %assign vector vector + 1
%endrep
faulted:
        movzx   eax, al
        mov     esp, [stack_at_try]
        jmp     [resume]
unexpected:
        check   "unexpected exception", eax, NO_FAULT
        jmp     report

; Returns past the name, and drops what was wanted.
compare:
        pushad
        mov     esi, [esp + 32]
        inc     dword [checks]
        cmp     eax, [esp + 36]
        je      .skip
        inc     dword [failures]
        push    eax
        mov     esi, .words
        call    put_text
        mov     edi, esi
        mov     esi, [esp + 36]
        call    put_text
        mov     esi, edi
        call    put_text
        pop     eax
        call    put_decimal
        call    put_text
        mov     esi, [esp + 32]
.skip:  lodsb
        test    al, al
        jnz     .skip
        mov     [esp + 32], esi
        popad
        ret     4
.words: db      "FAIL ", 0, ": got ", 0, 10, 0

put_text:                                       ; from ESI, which ends past the NUL
        mov     dx, LAB_PORT_UART
.next:  lodsb
        test    al, al
        jz      .done
        out     dx, al
        jmp     .next
.done:  ret

put_decimal:
        xor     edx, edx
        mov     ecx, 10
        div     ecx
        push    edx
        test    eax, eax
        jz      .last
        call    put_decimal
.last:  pop     eax
        add     al, '0'
        mov     dx, LAB_PORT_UART
        out     dx, al
        ret

align 8
gdt:    dq      0, 0x00cf9b000000ffff, 0x00cf93000000ffff, 0x00af9b000000ffff
        times   8 dq 0
gdt_pointer:
        dw      $ - gdt - 1
        dd      gdt
idt_pointer:
        dw      8 * 256 - 1
        dd      IDT
resume:         dd unexpected
stack_at_try:   dd STACK_TOP
checks:         dd 0
failures:       dd 0
%endmacro

org LOAD_ADDRESS
