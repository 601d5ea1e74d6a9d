; void svm_enter(struct vcpu *vcpu)
;
; Runs the guest until it exits. VMRUN itself swaps RAX, RSP and the control registers; VMLOAD and
; VMSAVE swap TR, LDTR, FS, GS and the system-call MSRs. From CLGI to STGI even NMIs wait, so no
; handler runs on the guest's TR or with its predictions.

%include "hv/x86/switch.inc"

global svm_enter

default rel
section .text

svm_enter:
        push_host_registers
        push    rdi
        clgi
        compare_spec_ctrl
        je      .spec_ctrl_done
        write_spec_ctrl [rdi + VCPU_SPEC_CTRL]  ; no return or indirect branch from here to the guest
.spec_ctrl_done:
        push    qword [rdi + VCPU_VMCB]
        mov     rax, [rdi + VCPU_RECORD]
        load_guest_registers
        pop     rax
        vmload
        vmrun
        vmsave

        mov     rax, [rsp]
        mov     rax, [rax + VCPU_RECORD]
        store_guest_registers
        clear_guest_registers
        pop     rdi
        pop_host_registers
        mov     rax, [rdi + VCPU_HOST_STATE]
        vmload
        protect_host
        stgi
        ret
