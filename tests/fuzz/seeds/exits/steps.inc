; The steps that tests/fuzz/exits.c reads, in the order of its enum step.

LAPIC   equ 0                                   ; indices of its `bases`
IOAPIC  equ 1
PL011   equ 2
NET     equ 5
HPET    equ 8
TESTDEV equ 9
READ    equ 1
WRITE   equ 0
BUFFER  equ 0x200000

%macro out8 2                                   ; port, value
        db      0, WRITE
        dw      %1
        db      %2
%endmacro

%macro out32 2
        db      0, 4 + WRITE
        dw      %1
        dd      %2
%endmacro

%macro in32 1
        db      0, 4 + READ
        dw      %1
%endmacro

%macro store 3                                  ; device, offset, value
        db      1, 4 + WRITE, %1
        dw      %2
        dd      %3
%endmacro

%macro fetch 2
        db      1, 4 + READ, %1
        dw      %2
%endmacro

%macro poke 2                                   ; address, size; the bytes follow
        db      2, %2, (%1) & 0xff, (%1) >> 8 & 0xff, (%1) >> 16
%endmacro

%macro offer 2                                  ; 0 receive, 1 transmit or 2 disk; descriptors
        db      3, %1, %2
%endmacro

%macro descriptor 4
        dq      %1
        dd      %2
        dw      %3, %4
%endmacro

%macro pass 1                                   ; log2 of the ticks
        db      4, %1
%endmacro

%macro halt 0
        db      5
%endmacro

%macro mode 1
        db      6, %1
%endmacro

%macro state 2                                  ; index of a word in struct x86_state, value
        db      7, %1
        dq      %2
%endmacro

%macro gpr 2
        db      8, %1
        dq      %2
%endmacro

%macro memory_exit 4+                           ; access, device, offset, instruction
        db      9, %1, %2
        dw      %3
        db      %%end - %%code
%%code: %4
%%end:
%endmacro

%macro string_exit 3+                           ; access, port, instruction
        db      10, %1
        dw      %2
        db      %%end - %%code
%%code: %3
%%end:
%endmacro

%macro register_exit 1+                         ; instruction
        db      11, %%end - %%code
%%code: %1
%%end:
%endmacro

%macro task_exit 3                              ; selector, cause, event
        db      12
        dw      %1
        db      %2, 7
        dd      %3, 0
%endmacro

%macro breakpoint 2                             ; DR0, DR7
        db      13, 0
        dq      %1
        db      13, 4
        dq      %2
%endmacro
