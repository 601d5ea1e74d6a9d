; The steps into and out of a guest that are the same for every vendor.

%use altreg                                     ; r0 to r7 name RAX to RDI

%include "offsets.inc"
%include "hv/x86/rsb.inc"

extern defences, write_ibpb

; The guest's register number %2 in the record that %1 points at.
%define gpr(record, number) [record + RECORD_GPR + 8 * number]

%macro push_host_registers 0
        push    rbx
        push    rbp
        push    r12
        push    r13
        push    r14
        push    r15
%endmacro

%macro pop_host_registers 0
        pop     r15
        pop     r14
        pop     r13
        pop     r12
        pop     rbp
        pop     rbx
%endmacro

; Every guest register but RAX and RSP, from or to the record at RAX.
%macro load_guest_registers 0
  %assign number 1
  %rep 15
    %if number != 4
        mov     r%[number], gpr(rax, number)
    %endif
    %assign number number + 1
  %endrep
%endmacro

%macro store_guest_registers 0
  %assign number 1
  %rep 15
    %if number != 4
        mov     gpr(rax, number), r%[number]
    %endif
    %assign number number + 1
  %endrep
%endmacro

; Leaves no guest value where speculation in ring 0 could use it. RAX and RDI already hold host
; pointers, and pop_host_registers overwrites the other six.
%macro clear_guest_registers 0
        xor     ecx, ecx
        xor     edx, edx
        xor     esi, esi
        xor     r8d, r8d
        xor     r9d, r9d
        xor     r10d, r10d
        xor     r11d, r11d
%endmacro

; Writes %1 to SPEC_CTRL. Only its low half is ever set. Destroys RAX, RCX and RDX.
%macro write_spec_ctrl 1
        mov     eax, %1
        mov     ecx, MSR_SPEC_CTRL
        xor     edx, edx
        wrmsr
%endmacro

; Sets ZF if the vcpu at RDI runs with the host's SPEC_CTRL. Destroys RAX.
%macro compare_spec_ctrl 0
        mov     eax, [rdi + VCPU_SPEC_CTRL]
        cmp     eax, [rel defences + DEFENCES_SPEC_CTRL]
%endmacro

; What must happen between an exit and the first return, which the guest could otherwise steer:
; the RSB step, then the host's SPEC_CTRL. RDI points at the vcpu.
%macro protect_host 0
        movzx   eax, byte [rel defences + DEFENCES_RSB_STEP]
        cmp     eax, RSB_STEP_NONE
        je      %%rsb_done
        cmp     eax, RSB_STEP_ONE_CALL
        je      %%one_call
        cmp     eax, RSB_STEP_FILL
        je      %%fill
        call    write_ibpb
        jmp     %%rsb_done
%%fill:
        fill_rsb
        jmp     %%rsb_done
%%one_call:
        plant_one_rsb_entry
%%rsb_done:
        compare_spec_ctrl
        je      %%spec_ctrl_done
        write_spec_ctrl [rel defences + DEFENCES_SPEC_CTRL]
%%spec_ctrl_done:
        lfence                                  ; a mispredicted branch above must not skip a step
%endmacro
