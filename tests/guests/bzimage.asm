; A program in Linux's boot format that is not Linux. It prints its command line and its initrd,
; sleeps through three ticks of the PIT, and powers off. With an empty command line it halts for good.

%include "abi/lab.inc"

LOAD_ADDRESS    equ 0x100000
SETUP_SIZE      equ 0x400
RAMDISK_IMAGE   equ 0x218
RAMDISK_SIZE    equ 0x21c
CMD_LINE_PTR    equ 0x228
BOOT_CS         equ 0x10

PIC_COMMAND     equ 0x20
PIC_DATA        equ 0x21
PIT_COUNTER     equ 0x40
PIT_CONTROL     equ 0x43
PM1_CONTROL     equ 0x604
POWER_OFF       equ 0x3400
TICK_VECTOR     equ 0x20
INTERRUPT_GATE  equ 0x8e00
TICKS           equ 3

%macro send 2
        mov     al, %2
        out     %1, al
%endmacro

section .setup start=0
        times   0x1f1 db 0
        db      SETUP_SIZE / 512 - 1            ; setup_sects
        times   0x1fe - ($ - $$) db 0
        dw      0xaa55
        db      0xeb, .end - .magic
.magic: db      "HdrS"
        dw      0x202                           ; the oldest version that can boot
        times   0x211 - ($ - $$) db 0
        db      1                               ; loadflags: loaded high
        dw      0
        dd      LOAD_ADDRESS                    ; code32_start
        times   0x22c - ($ - $$) db 0
.end:

section .kernel start=SETUP_SIZE vstart=LOAD_ADDRESS
bits 32
start:
        mov     esp, LOAD_ADDRESS + 0x1000
        mov     ebp, esi
        mov     dx, LAB_PORT_UART
        mov     esi, [ebp + CMD_LINE_PTR]
        cmp     byte [esi], 0
        je      .halt
.print: outsb
        cmp     byte [esi], 0
        jne     .print
        mov     esi, [ebp + RAMDISK_IMAGE]
        mov     ecx, [ebp + RAMDISK_SIZE]
        rep outsb

        lidt    [idt_pointer]
        send    PIC_COMMAND, 0x13               ; one chip, with ICW4
        send    PIC_DATA, TICK_VECTOR
        send    PIC_DATA, 0x03                  ; it ends its interrupts itself
        send    PIT_CONTROL, 0x24               ; a rate generator, with the count's high byte only
        send    PIT_COUNTER, 0x80
        xor     ebx, ebx
.sleep: sti
        hlt
        cli
        cmp     ebx, TICKS
        jb      .sleep
        mov     dx, PM1_CONTROL
        mov     ax, POWER_OFF
        out     dx, ax
.halt:  sti
        hlt
        ud2

tick:   inc     ebx
        iretd

idt_pointer:
        dw      8 * (TICK_VECTOR + 1) - 1
        dd      .gate - 8 * TICK_VECTOR
.gate:  dw      tick - start, BOOT_CS, INTERRUPT_GATE, LOAD_ADDRESS >> 16
