; elf BITS, MACHINE, ADDRESS: an executable with code, data and a Multiboot header.
%macro elf 3
%if %1 == 64
%define address dq
%else
%define address dd
%endif
        db      0x7f, "ELF", %1 / 32, 1, 1
        times   9 db 0
        dw      2, %2
        dd      1
        address %3, %%segments, 0
        dd      0
        dw      %%segments, (%%end - %%segments) / 2, 2, 0, 0, 0
%%segments:
        load    %1, 5, %3
        load    %1, 6, %3 + 0x1000
%%end:
        dd      0x1badb002, 3, -0x1badb002 - 3
%endmacro

; load BITS, FLAGS, ADDRESS
%macro load 3
%if %1 == 64
        dd      1, %2
        dq      0, %3, %3, 16, 0x800, 0x1000
%else
        dd      1, 0, %3, %3, 16, 0x800, %2, 0x1000
%endif
%endmacro
