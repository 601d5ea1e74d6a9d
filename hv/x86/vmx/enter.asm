; bool vmx_enter(struct vcpu *vcpu)
;
; Runs the guest until it exits. Returns false if the CPU refused the instruction itself.

%include "hv/x86/switch.inc"

%define VMCS_HOST_RSP 0x6c14

global vmx_enter, vmx_exit

default rel
section .text

vmx_enter:
        push_host_registers
        push    rdi
        push    qword [rdi + VCPU_RECORD]
        compare_spec_ctrl
        je      .spec_ctrl_done
        write_spec_ctrl [rdi + VCPU_SPEC_CTRL]  ; no return or indirect branch from here to the guest
.spec_ctrl_done:
        mov     rax, [rsp]
        cmp     rsp, [rdi + VCPU_HOST_RSP]      ; always entered at one depth: unequal only once
        jne     launch
        load_guest_registers
        mov     rax, gpr(rax, 0)
        vmresume
        jmp     refused

; The CPU comes back here, with RSP as it was above.
vmx_exit:
        push    rax
        mov     rax, [rsp + 8]
        pop     qword gpr(rax, 0)
        store_guest_registers
        clear_guest_registers
        pop     rax
        pop     rdi
        pop_host_registers
        protect_host
        mov     eax, 1
        ret

launch:
        mov     [rdi + VCPU_HOST_RSP], rsp
        mov     ecx, VMCS_HOST_RSP
        vmwrite rcx, rsp
        load_guest_registers
        mov     rax, gpr(rax, 0)
        vmlaunch
refused:
        pop     rax
        clear_guest_registers
        pop     rdi
        pop_host_registers
        protect_host
        xor     eax, eax
        ret
