/* The start, the way in from the VMM, and the one way out to it. */
#include "hv/arm64/vectors.inc"

        .text
        .global start
start:
        adrp    x1, boot_stack + BOOT_STACK_SIZE
        add     sp, x1, :lo12:boot_stack + BOOT_STACK_SIZE
        b       start_cpu

/* SP is always the end of the running thread's frame when the VMM runs. */
        .macro  from_vmm cause, unused
        stp     x0, x1, [sp, #-FRAME_SIZE]!
        mov     x1, #\cause
        b       vmm_entry
        .endm

        vector_table vmm_vectors, from_vmm

vmm_entry:
        pairs   stp, sp, 0, 2, 3, X4_TO_X17
        stp     x18, x30, [sp, #FRAME_X18]
        mrs     x2, elr_el2
        mrs     x3, spsr_el2
        stp     x2, x3, [sp, #FRAME_PC]
        mrs     x2, sp_el0
        str     x2, [sp, #FRAME_SP]
        mov     x0, sp
        bl      handle_vmm_entry

        .global to_vmm
to_vmm:
        ldp     x2, x3, [sp, #FRAME_PC]
        msr     elr_el2, x2
        msr     spsr_el2, x3
        ldr     x2, [sp, #FRAME_SP]
        msr     sp_el0, x2
        ldp     x18, x30, [sp, #FRAME_X18]
        pairs   ldp, sp, 0, 0, 1, 2, 3, X4_TO_X17
        add     sp, sp, #FRAME_SIZE
        leave

/* void stack_switch(uint64_t *from, uint64_t to) */
        .global stack_switch
stack_switch:
        sub     sp, sp, #PARKED_SIZE
        pairs   stp, sp, 19, X19_TO_X30
        mov     x2, sp
        str     x2, [x0]
        mov     sp, x1
        pairs   ldp, sp, 19, X19_TO_X30
        add     sp, sp, #PARKED_SIZE
        ret

        .bss
        .balign 16
boot_stack:
        .skip   BOOT_STACK_SIZE
