%include "tests/fuzz/seeds/exits/steps.inc"

        poke    BUFFER, 16
        dq      1, 2                            ; write to sector 2
        offer   2, 3
        descriptor BUFFER, 16, 1, 1
        descriptor BUFFER + 0x100, 512, 1, 2
        descriptor BUFFER + 0x20, 1, 2, 0
        poke    BUFFER, 1
        db      0                               ; read it
        offer   2, 2
        descriptor BUFFER, 16, 1, 1
        descriptor BUFFER + 0x100, 513, 2, 0
