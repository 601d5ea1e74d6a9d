/*
 * The runtime's start on arm64. It maps the first 4 GiB one to one, with devices below RAM, and calls
 * guest_main at EL1. X0 is the command line, or 0 under plain QEMU; X1 to X3 go to boot_facts.
 */
#include "abi/lab.h"
#include "lib/arm64.h"

#define ADDRESS_BITS 32
#define TCR_NO_UPPER_HALF (BIT(23) | BIT(31))
#define STACK_SIZE   0x10000

        .global start
        .section .text.start, "ax"
start:
        ldr     x4, =stack_top
        mov     sp, x4
        mov     x4, #MAIR_NORMAL_DEVICE
        msr     mair_el1, x4
        ldr     x4, =TCR_WALK | TCR_INPUT(ADDRESS_BITS) | TCR_NO_UPPER_HALF
        msr     tcr_el1, x4
        adr     x4, gigabytes
        msr     ttbr0_el1, x4
        isb
        ldr     x4, =SCTLR_EL1_RESET | SCTLR_MMU | SCTLR_CACHES
        msr     sctlr_el1, x4
        isb

        adr     x4, boot_facts
        stp     x1, x2, [x4]
        str     x3, [x4, #16]
        adr     x4, no_cmdline
        cmp     x0, #0
        csel    x0, x0, x4, ne
        bl      guest_main
        b       guest_exit

        .section .rodata
        .balign 64
gigabytes:
        .quad   ENTRY_BLOCK | ENTRY_IN_USE | ENTRY_DEVICE | ENTRY_NO_EXECUTE
        .irp    n, 1, 2, 3
        .quad   ENTRY_BLOCK | ENTRY_IN_USE | (\n << 30)
        .endr
no_cmdline:
        .byte   0

        .bss
        .balign 16
        .skip   STACK_SIZE
stack_top:
        .global boot_facts
boot_facts:
        .skip   24
