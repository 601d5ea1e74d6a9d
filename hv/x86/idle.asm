; Sleeping. Under legacy IBRS, a thread that sleeps with the bit set slows its SMT sibling as if it
; were still running in ring 0.

%include "hv/x86/defence.inc"

global sleep_until_interrupt, interrupts_take

section .bss align=4096

watched: resb   4096

section .text

MWAIT_WAKES_WHILE_MASKED equ 1

; void sleep_until_interrupt(uint32_t hint, bool mwait, bool drop)
;
; With `drop`, SPEC_CTRL is 0 for the sleep. No return or indirect branch lies between the writes.
sleep_until_interrupt:
        mov     r8b, dl
        test    r8b, r8b
        jz      .sleep
        xor     eax, eax
        set_spec_ctrl
.sleep:
        test    sil, sil
        jz      .halt

        ; Interrupts stay off, so the handler runs only when IBRS is back. MWAIT needs an address
        ; to watch; nothing writes to this one. Bochs watches the right one only after a TLB miss.
        lea     rax, [rel watched]
        invlpg  [rax]
        xor     ecx, ecx
        xor     edx, edx
        monitor
        mov     eax, edi
        mov     ecx, MWAIT_WAKES_WHILE_MASKED
        mwait
        jmp     .awake

        ; HLT wakes only into a handler, whose entry code sets IBRS for itself.
.halt:
        sti
        hlt
        cli
.awake:
        test    r8b, r8b
        jz      interrupts_take
        set_ring0_spec_ctrl

interrupts_take:
        sti
        nop                                     ; STI lets them in after the next instruction
        cli
        ret
