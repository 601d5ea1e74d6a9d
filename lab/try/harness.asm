; void harness_call(void (*routine)(void))
; Calls a routine that cannot be trusted to keep any register. It loads them all from harness_state,
; and stores there what the routine has left. vet.c has the layout.

%use altreg                                     ; r0 to r7 name RAX to RDI

extern harness_state
global harness_call

FPU_SIZE        equ 512
%define general(number) [harness_state + FPU_SIZE + 8 * number]
%define FLAGS 16

default rel
section .bss

routine:        resq 1
own_stack:      resq 1

section .text

harness_call:
  %assign number 0
  %rep 16
        push    r %+ number
    %assign number number + 1
  %endrep
        mov     [routine], rdi
        mov     [own_stack], rsp
        fxrstor64 [harness_state]
  %assign number 0
  %rep 16
        mov     r %+ number, general(number)
    %assign number number + 1
  %endrep
        call    [routine]
  %assign number 0
  %rep 16
        mov     general(number), r %+ number
    %assign number number + 1
  %endrep
        mov     rsp, [own_stack]
        pushfq
        pop     qword general(FLAGS)
        cld
        fxsave64 [harness_state]
  %rep 16
    %assign number number - 1
    %if number == 4
        add     rsp, 8
    %else
        pop     r %+ number
    %endif
  %endrep
        ret

section .note.GNU-stack noalloc noexec nowrite progbits
