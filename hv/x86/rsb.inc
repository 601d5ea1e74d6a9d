; Overwriting the return stack buffer (RSB), which predicts where a return goes.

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
