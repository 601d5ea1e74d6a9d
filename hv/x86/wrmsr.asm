; MSR writes that may fault. If one does, handle_trap resumes at wrmsr_refused.

%include "hv/x86/spec_ctrl.inc"

global wrmsr_checked, wrmsr_accepted, spec_ctrl_write, spec_ctrl_accepted, wrmsr_refused

section .text

; bool wrmsr_checked(uint32_t msr, uint64_t value)
wrmsr_checked:
        mov     ecx, edi
        mov     eax, esi
        mov     rdx, rsi
        shr     rdx, 32
        wrmsr
wrmsr_accepted:
        mov     eax, 1
        ret

; bool spec_ctrl_write(uint32_t value)
spec_ctrl_write:
        mov     eax, edi
        set_spec_ctrl
spec_ctrl_accepted:
        mov     eax, 1
        ret

wrmsr_refused:
        xor     eax, eax
        ret
