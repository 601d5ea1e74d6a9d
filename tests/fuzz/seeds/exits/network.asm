%include "tests/fuzz/seeds/exits/steps.inc"

        offer   0, 1
        descriptor BUFFER + 0x1000, 2048, 2, 0
        poke    BUFFER + 12, 42                 ; a ping
        db      2, 0, 10, 0, 2, 2, 2, 0, 10, 0, 2, 15, 8, 0
        db      0x45, 0, 0, 28, 0, 0, 0, 0, 64, 1, 0x62, 0xd1, 10, 0, 2, 15, 10, 0, 2, 2
        db      8, 0, 0, 0, 0, 0, 0, 0
        offer   1, 1
        descriptor BUFFER, 54, 0, 0
        poke    BUFFER + 35, 19                 ; a UDP echo
        db      17, 0x62, 0xc1, 10, 0, 2, 15, 10, 0, 2, 2, 0, 1, 0, 7, 0, 8, 0, 0
        offer   1, 1
        descriptor BUFFER, 54, 0, 0
        poke    BUFFER + 24, 30                 ; ARP
        db      8, 6, 0, 1, 8, 0, 6, 4, 0, 1, 2, 0, 10, 0, 2, 15, 10, 0, 2, 15
        db      0, 0, 0, 0, 0, 0, 10, 0, 2, 2
        offer   1, 1
        descriptor BUFFER, 54, 0, 0
        store   NET, 0x14, 0                    ; reset, and set a queue up again
        store   NET, 0x18, 4
        store   NET, 0x20, BUFFER
        store   NET, 0x1c, 1
