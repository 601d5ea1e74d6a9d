/* uint64_t registers_changed(void): makes an exit to the VMM, and returns 0 if nothing else shows. */
#include "abi/lab.h"

#define MARKED 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
               23, 24, 25, 26, 27, 28, 30
#define KEPT   19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
#define FLAGS  0x90000000

        .text
        .global registers_changed
registers_changed:
        .irp    n, KEPT
        str     x\n, [sp, #-16]!
        .endr
        mov     x0, #0x500
        msr     sp_el0, x0
        mov     x0, #FLAGS
        msr     nzcv, x0
        .irp    n, MARKED
        mov     x\n, #0x100 + \n
        .endr

        mov     x29, #LAB_ARM64_PORTS
        str     wzr, [x29]

        mrs     x29, nzcv
        eor     x29, x29, #FLAGS & 0x80000000
        eor     x29, x29, #FLAGS & 0x10000000
        .irp    n, MARKED
        sub     x\n, x\n, #0x100 + \n
        orr     x29, x29, x\n
        .endr
        mrs     x0, sp_el0
        sub     x0, x0, #0x500
        orr     x0, x0, x29
        .irp    n, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19
        ldr     x\n, [sp], #16
        .endr
        ret
