%include "tests/fuzz/seeds/exits/steps.inc"

RAM_END equ 0x400000

        bits    32
        poke    BUFFER, 16
        dq      0, 9                            ; read the disk's last whole sector
        offer   2, 2
        descriptor BUFFER, 16, 1, 1
        descriptor RAM_END - 513, 513, 2, 0
        gpr     7, RAM_END - 4
        string_exit 4 + READ, 0x608, insd
