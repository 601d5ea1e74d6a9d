; The steps into and out of a guest that are the same for every vendor. RBX points at the vcpu.

%use altreg                                     ; r0 to r7 name RAX to RDI

%include "hv/x86/defence.inc"

extern write_ibpb

; Each VMM's address space has its record at this address, so an exit needs no register to find it.
%define saved(number) [abs RING0_RECORD_AT + RECORD_GPR + 8 * number]

; Runs the one-argument macro %1 for each register but RAX and RSP, which the vendors treat apart.
%macro for_guest_registers 1
  %assign number 1
  %rep 15
    %if number != 4
        %1      number
    %endif
    %assign number number + 1
  %endrep
%endmacro

%macro load_register 1
        mov     r%1, saved(%1)
%endmacro

%macro save_register 1
        mov     saved(%1), r%1
%endmacro

; Leaves no guest value where speculation in ring 0 could use it. RBX is popped instead.
%macro clear_register 1
  %if %1 != 3
        xor     r%1d, r%1d
  %endif
%endmacro

; After this, no return or indirect branch may come before the guest.
%macro before_entry 0
        cmp     byte [rbx + VCPU_GUARDED], 0
        je      %%done
        mov     eax, [rbx + VCPU_SPEC_CTRL]
        cmp     eax, [rel defences + DEFENCES_SPEC_CTRL]
        je      %%done
        set_spec_ctrl
%%done:
%endmacro

; What must come between an exit and the first return, which the guest could otherwise steer: the
; RSB step, then the host's SPEC_CTRL. Legacy IBRS must be written even if the guest had it set.
; An IBPB in place of the RSB step comes last, because it ends in a return.
%macro after_exit 0
        cmp     byte [rbx + VCPU_GUARDED], 0
        je      %%done
        movzx   eax, byte [rel defences + DEFENCES_RSB_STEP]
        cmp     eax, RSB_STEP_ONE_CALL
        je      %%one_call
        cmp     eax, RSB_STEP_FILL
        jne     %%rsb_done
        fill_rsb
        jmp     %%rsb_done
%%one_call:
        plant_one_rsb_entry
%%rsb_done:
        mov     eax, [rbx + VCPU_SPEC_CTRL]
        cmp     eax, [rel defences + DEFENCES_SPEC_CTRL]
        jne     %%write
        test_legacy_ibrs
        jne     %%written
%%write:
        set_ring0_spec_ctrl
%%written:
        cmp     byte [rel defences + DEFENCES_RSB_STEP], RSB_STEP_IBPB
        jne     %%done
        call    write_ibpb
%%done:
        lfence                                  ; a mispredicted branch above must not skip a step
%endmacro
