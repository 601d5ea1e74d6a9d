; A guest that knows only release 0.1.0's ports. It ends with the number of the first step that
; fails, or says "released guest" and ends with 0.

%include "tests/released/abi/lab.inc"

HEADER_MAGIC        equ 0x1badb002
HAS_ADDRESS_FIELDS  equ 1 << 16
SIGNATURE_LEAF      equ 0x40000000
ALARM_MICROSECONDS  equ 100
WOKEN_BY_TIMER      equ 1
UNUSED_PORT         equ 0x6f0

%assign step 0

; expect VALUE: compares EAX.
%macro expect 1
    %assign step step + 1
    cmp eax, %1
    mov al, step
    jne finish
%endmacro

; send PORT, VALUE
%macro send 2
    mov dx, %1
    mov eax, %2
    out dx, eax
%endmacro

%macro receive 1
    mov dx, %1
    in eax, dx
%endmacro

; round MARK
%macro round 1
    send LAB_PORT_VICTIM + VICTIM_REQUEST, VICTIM_TAKE_NEUTRAL
    nop dword [eax + %1]
%endmacro

bits 32
org 0x100000

header:
    dd HEADER_MAGIC, HAS_ADDRESS_FIELDS, -(HEADER_MAGIC + HAS_ADDRESS_FIELDS)
    dd header, header, 0, 0, start

start:
    mov eax, SIGNATURE_LEAF
    cpuid
    mov eax, ebx
    expect 'Airl'

    receive UNUSED_PORT
    expect -1

    send LAB_PORT_SINK + SINK_WORD, 5
    send LAB_PORT_SINK + SINK_COLLECTED, 7
    receive LAB_PORT_SINK + SINK_SUM
    expect 5 * SINK_SUM_FACTOR + 7

    send LAB_PORT_CPUS + CPUS_ALARM, ALARM_MICROSECONDS
    hlt
    receive LAB_PORT_CPUS + CPUS_RESULT
    expect WOKEN_BY_TIMER

    send LAB_PORT_VICTIM + VICTIM_BEGIN, LAB_TRAINING_HISTORY
    round LAB_MARK_ROUND_0
    round LAB_MARK_ROUND_1

    mov dx, LAB_PORT_UART
    mov esi, greeting
    mov ecx, greeting_end - greeting
    cld
    rep outsb
    xor eax, eax
finish:
    out LAB_PORT_EXIT, al

greeting:
    db "released guest", 10
greeting_end:
