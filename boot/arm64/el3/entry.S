/* The firmware's ways in and out, and the workaround itself. */
#include "abi/smccc.h"
#include "lib/arm64.h"

#define FLAG_Z 4

        .section .text.reset, "ax"
        .global reset
reset:
        ldr     x0, =stack_top
        mov     sp, x0
        adr     x0, vectors
        msr     vbar_el3, x0
        bl      firmware_start
        eret
        dsb     nsh                             /* nothing past it may run, even speculatively */
        isb

/* Only an SMC comes to EL3. As SMCCC 1.1 allows, any call may change X0 to X3. */
        .balign VECTOR_TABLE_SIZE
vectors:
        .rept   VECTOR_FROM_BELOW / VECTOR_SIZE
        b       .
        .balign VECTOR_SIZE
        .endr

        ldr     w2, =SMCCC_WORKAROUND_1
        ldr     w3, =SMCCC_WORKAROUND_3
        cmp     w0, w2
        ccmp    w0, w3, #FLAG_Z, ne
        b.ne    other_call

/*
 * Cortex-A57 and Cortex-A72 r0 have no instruction that invalidates the branch predictor, but they
 * do so when the MMU is turned off and on (Trusted Firmware's advisories TFV-6 and TFV-9). This
 * code is mapped at its physical address, so it keeps running meanwhile.
 */
        mrs     x2, sctlr_el3
        bic     x3, x2, #SCTLR_MMU
        msr     sctlr_el3, x3
        isb
        msr     sctlr_el3, x2
        eret
        dsb     nsh                             /* nothing past it may run, even speculatively */
        isb

other_call:
        .irp    n, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30
        str     x\n, [sp, #-16]!
        .endr
        bl      firmware_serve
        .irp    n, 30, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4
        ldr     x\n, [sp], #16
        .endr
        eret
        dsb     nsh                             /* nothing past it may run, even speculatively */
        isb
