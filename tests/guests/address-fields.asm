; A Multiboot image need not be an ELF file: its header can say which bytes go where. This flat
; file has junk before and after those bytes, and checks what was loaded and the state at entry.

%include "abi/lab.inc"

HEADER_MAGIC        equ 0x1badb002
HAS_ADDRESS_FIELDS  equ 1 << 16
LOADER_MAGIC        equ 0x2badb002
CR0_PE              equ 1 << 0
CR0_PG              equ 1 << 31
EFLAGS_IF           equ 1 << 9
EFLAGS_VM           equ 1 << 17
UART_LINE_STATUS    equ LAB_PORT_UART + 5
STATUS_CAN_SEND     equ 1 << 5

LOAD_ADDRESS        equ 0x200000
JUNK_SIZE           equ 64
STACK_SIZE          equ 256
FIRST_WORD          equ 0x11223344
LAST_WORD           equ 0x55667788

%assign check_count 0

; check NAME, WANTED: compares EAX.
%macro check 2
    %assign check_count check_count + 1
    mov ebx, %2
    mov edi, %%name
    call compare
    jmp %%done
%%name:
    db %1, 0
%%done:
%endmacro

bits 32
org LOAD_ADDRESS - JUNK_SIZE
    times JUNK_SIZE db 0xff

load_start:
    dd FIRST_WORD
header:
    dd HEADER_MAGIC, HAS_ADDRESS_FIELDS, -(HEADER_MAGIC + HAS_ADDRESS_FIELDS)
    dd header, load_start, load_end, stack_top, start

start:
    mov esp, stack_top
    xor ebp, ebp                                ; counts the failures
    check "magic", LOADER_MAGIC
    pushfd
    pop eax
    and eax, EFLAGS_IF | EFLAGS_VM
    check "EFLAGS", 0
    mov eax, cr0
    and eax, CR0_PE | CR0_PG
    check "CR0", CR0_PE
    mov eax, [es:load_start]
    check "first word, through ES", FIRST_WORD
    mov eax, [fs:load_end - 4]
    check "last word, through FS", LAST_WORD
    mov eax, [gs:load_end]
    check "bss, through GS", 0

    mov esi, total_text
    call put_text
    lea eax, [ebp + '0']
    call put_char
    mov esi, failed_text
    call put_text
    test ebp, ebp
    setnz al
    out LAB_PORT_EXIT, al
    hlt

; EAX is what the check got, EBX what it wanted, EDI its name.
compare:
    cmp eax, ebx
    je .equal
    inc ebp
    push ebx
    push eax
    mov esi, fail_text
    call put_text
    mov esi, edi
    call put_text
    mov esi, got_text
    call put_text
    pop ebx
    call put_hex
    mov esi, wanted_text
    call put_text
    pop ebx
    call put_hex
    mov al, `\n`
    call put_char
.equal:
    ret

; Prints EBX.
put_hex:
    mov ecx, 8
.digit:
    rol ebx, 4
    mov eax, ebx
    and eax, 0xf
    mov al, [hex_digits + eax]
    call put_char
    loop .digit
    ret

; Prints the text at ESI.
put_text:
    lodsb
    test al, al
    jz .end
    call put_char
    jmp put_text
.end:
    ret

; Prints AL.
put_char:
    mov ah, al
    mov dx, UART_LINE_STATUS
.wait:
    in al, dx
    test al, STATUS_CAN_SEND
    jz .wait
    mov al, ah
    mov dx, LAB_PORT_UART
    out dx, al
    ret

%if check_count > 9
    %error "the total is printed as one digit"
%endif

hex_digits:     db "0123456789abcdef"
fail_text:      db "FAIL ", 0
got_text:       db ": got 0x", 0
wanted_text:    db ", wanted 0x", 0
total_text:     db "address-fields: ", '0' + check_count, " checks, ", 0
failed_text:    db ` failed\n`, 0

    align 4
    dd LAST_WORD
load_end:
    times JUNK_SIZE db 0xff

stack_top equ load_end + JUNK_SIZE + STACK_SIZE
