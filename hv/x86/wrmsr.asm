; bool wrmsr_checked(uint32_t msr, uint64_t value)
;
; If the write faults, handle_trap resumes at wrmsr_refused.

global wrmsr_checked, wrmsr_attempt, wrmsr_refused

section .text

wrmsr_checked:
        mov     ecx, edi
        mov     eax, esi
        mov     rdx, rsi
        shr     rdx, 32
wrmsr_attempt:
        wrmsr
        mov     eax, 1
        ret
wrmsr_refused:
        xor     eax, eax
        ret
