; The steps of a defence that cannot be functions: writing SPEC_CTRL, since the return would run
; with IBRS dropped, and overwriting the return stack buffer (RSB), which predicts returns.

%include "offsets.inc"

extern cpus, defences

; Points RDX at this CPU's struct cpu. Each CPU has a TSS of its own, so TR tells which it is.
%macro find_cpu 0
        str     edx
        sub     edx, SELECTOR_FIRST_TSS
        imul    edx, CPU_SIZE / TSS_DESCRIPTOR_SIZE
        add     rdx, cpus
%endmacro

; The one place that writes SPEC_CTRL: from EAX, as its high half is never set. The CPU's copy
; changes first: an NMI in between restores the copy when it ends, and must not undo the write.
; Destroys RCX and RDX.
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

%define RSB_ENTRIES 32

; A call that never returns. A return that is predicted from its entry speculates into the INT3,
; and no further.
%macro plant_rsb_entry 0
        call    %%planted
        int3
%%planted:
%endmacro

; Destroys RAX.
%macro fill_rsb 0
        mov     eax, RSB_ENTRIES / 2
%%again:
        plant_rsb_entry
        plant_rsb_entry
        sub     eax, 1
        jnz     %%again
        add     rsp, RSB_ENTRIES * 8
        lfence
%endmacro

; Enough under eIBRS, where only the newest entry can outlive a VM exit (PBRSB).
%macro plant_one_rsb_entry 0
        plant_rsb_entry
        add     rsp, 8
        lfence
%endmacro
