/* The victim's indirect branch and its three harmless targets, as in victim_branch.asm. */

        .global victim_branch, victim_t0, victim_t1, victim_neutral, victim_line_0, victim_line_1

/* BR takes a register, so the load comes first, and the branch has a name of its own. */
        .global victim_jump
        .text
        .balign 64
victim_branch:
        ldr     x0, [x0]
victim_jump:
        br      x0

        .irp    marker, 0, 1
        .balign 64
victim_t\marker:
        adrp    x0, victim_line_\marker
        ldrb    w0, [x0]
        ret
        .endr

        .balign 64
victim_neutral:
        ret

        .bss
        .irp    marker, 0, 1
        .balign 4096
victim_line_\marker:
        .skip   4096
        .endr
