/* Runs of branches whose only purpose is their effect on the predictor, as in branches.asm. */
#include "abi/lab.h"
#include "guest/arm64/attacker.h"

#define LINK_SHIFT       3

        .global history_0, history_1, displace
        .text

/* Fills the whole branch history with branches that lie so many bytes apart. */
        .macro  history spacing
        .rept   LAB_HISTORY_BRANCHES
        cbz     xzr, . + \spacing
        .skip   \spacing - 4
        .endr
        ret
        .endm

        .balign 64
history_0:
        history 16

        .balign 64
history_1:
        history 28

/* Runs the last X0 links of a chain of indirect branches, each at an address of its own. */
displace:
        adr     x1, 1f
        sub     x1, x1, x0, lsl #LINK_SHIFT
        br      x1
        .rept   MAX_EVICTIONS
        adr     x1, . + (1 << LINK_SHIFT)
        br      x1
        .endr
1:      ret
