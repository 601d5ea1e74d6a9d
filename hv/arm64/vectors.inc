/* What the tables of vectors share. */
#include "hv/arm64/layout.h"
#include "lib/arm64.h"

/*
 * A table whose entries for exceptions from below are `entry cause, argument`. The last group is for
 * a 32-bit EL1, which there never is.
 */
        .macro  vector_table name, entry, argument
        .balign VECTOR_TABLE_SIZE
        .global \name
\name:
        .rept   VECTOR_FROM_BELOW / VECTOR_SIZE
        b       handle_own_fault
        .balign VECTOR_SIZE
        .endr
        .irp    cause, CAUSE_SYNCHRONOUS, CAUSE_IRQ, CAUSE_FIQ, CAUSE_SERROR
        \entry  \cause, \argument
        .balign VECTOR_SIZE
        .endr
        .endm

/* `operation` is stp or ldp. It moves each pair of registers to or from its place at `base`. */
        .macro  pairs operation, base, bias, first, second, rest:vararg
        \operation x\first, x\second, [\base, #8 * (\first - \bias)]
        .ifnb   \rest
        pairs   \operation, \base, \bias, \rest
        .endif
        .endm

#define X4_TO_X17  4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
#define X18_TO_X29 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
#define X19_TO_X30 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30

/* Some cores speculate straight past an ERET. */
        .macro  leave
        eret
        dsb     nsh
        isb
        .endm
