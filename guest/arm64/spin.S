/* The guest of vmm-user/ways/: it never exits by itself, and counts its passes in X3. */
1:      add     x3, x3, #1
        .rept   250
        nop
        .endr
        b       1b
