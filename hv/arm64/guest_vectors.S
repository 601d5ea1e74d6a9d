/*
 * The airlock on arm64: the one way in from the guest. The defence is its first step, before any
 * indirect branch or return. Each defence has a table of its own, so not even a mispredicted test
 * can skip it.
 */
#include "hv/arm64/vectors.inc"

        .text

        .macro  none
        .endm

/*
 * Against Spectre-BHB: 2k - 1 taken branches push the guest's out of the history. Arm publishes k
 * for each core. The barriers keep later branches from being predicted before the loop has run.
 */
        .macro  loop
        adrp    x0, defence_loops
        ldr     w0, [x0, :lo12:defence_loops]
1:      b       2f
2:      subs    w0, w0, #1
        b.ne    1b
        dsb     nsh
        isb
        .endm

/* Against Spectre-BSE too: EL3 invalidates the whole predictor. It may change X0 to X3. */
        .macro  firmware
        adrp    x0, defence_call
        ldr     w0, [x0, :lo12:defence_call]
        smc     #0
        .endm

/* The hint is CLRBHB, and does nothing on a core that lacks it. */
        .macro  clear
        hint    #22
        isb
        .endm

        .macro  from_guest cause, defence
        stp     x2, x3, [sp, #-16]!
        stp     x0, x1, [sp, #-16]!
        \defence
        mov     x0, #\cause
        b       guest_exit
        .endm

        vector_table vectors_none, from_guest, none
        vector_table vectors_loop, from_guest, loop
        vector_table vectors_firmware, from_guest, firmware
        vector_table vectors_clrbhb, from_guest, clear

        .balign VECTOR_TABLE_SIZE
        .global guest_enter
guest_enter:
        sub     sp, sp, #PARKED_SIZE
        pairs   stp, sp, 19, X19_TO_X30
        str     x0, [sp, #-16]!
        ldr     x30, [x0, #8 * 30]
        pairs   ldp, x0, 0, 2, 3, X4_TO_X17, X18_TO_X29, 0, 1
        leave

/* The guest is no longer able to steer. This returns from guest_enter. */
guest_exit:
        ldr     x1, [sp, #32]
        pairs   stp, x1, 0, X4_TO_X17, X18_TO_X29
        stp     x30, xzr, [x1, #8 * 30]
        pairs   ldp, sp, 2, 2, 3, 4, 5
        pairs   stp, x1, 2, 2, 3, 4, 5
        add     sp, sp, #48
        pairs   ldp, sp, 19, X19_TO_X30
        add     sp, sp, #PARKED_SIZE
        ret

        .global float_registers_clear
float_registers_clear:
        .irp    n, 0, 1, 2, 3, X4_TO_X17, X18_TO_X29, 30, 31
        movi    d\n, #0
        .endr
        msr     fpcr, xzr
        msr     fpsr, xzr
        ret
