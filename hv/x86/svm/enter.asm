; Runs the guest until it exits. hv/x86/backend.h gives the calling convention.
;
; VMRUN itself swaps RAX, RSP and the control registers; VMLOAD and VMSAVE swap TR, LDTR, FS, GS and
; the system-call MSRs. From CLGI to STGI even NMIs wait, so no handler runs on the guest's TR or
; with its predictions. An interrupt ends the guest's run only if the host's IF is set.

%include "hv/x86/switch.inc"

global svm_enter

section .text

svm_enter:
        push    rbx
        clgi
        sti
        before_entry
        mov     rax, [rbx + VCPU_VMCB]
        for_guest_registers load_register
        vmload
        vmrun
svm_exit:
        vmsave
        for_guest_registers save_register
        for_guest_registers clear_register
        pop     rbx
        mov     rax, [rbx + VCPU_HOST_STATE]
        vmload
        after_exit
        cli
        stgi
        ret
