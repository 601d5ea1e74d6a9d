; The one routine that writes SPEC_CTRL. It is a macro, because a return from it would run with
; IBRS dropped.

%include "offsets.inc"

extern cpus, defences

; Points RDX at this CPU's struct cpu. Each CPU has a TSS of its own, so TR tells which it is.
%macro find_cpu 0
        str     edx
        sub     edx, SELECTOR_FIRST_TSS
        imul    edx, CPU_SIZE / TSS_DESCRIPTOR_SIZE
        add     rdx, cpus
%endmacro

; Writes EAX to SPEC_CTRL, whose high half is never set. The CPU's copy changes first: an NMI in
; between restores the copy when it ends, and must not undo the write. Destroys RCX and RDX.
%macro set_spec_ctrl 0
        find_cpu
        mov     [rdx + CPU_SPEC_CTRL], eax
        mov     ecx, MSR_SPEC_CTRL
        xor     edx, edx
        wrmsr
%endmacro

; Destroys RAX too.
%macro set_ring0_spec_ctrl 0
        mov     eax, [rel defences + DEFENCES_SPEC_CTRL]
        set_spec_ctrl
%endmacro

; Follow it with JE or JNE.
%macro test_legacy_ibrs 0
        cmp     byte [rel defences + DEFENCES_LEGACY_IBRS], 1
%endmacro
