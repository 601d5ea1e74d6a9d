%include "tests/fuzz/seeds/exits/steps.inc"

        out32   0x510, 3                        ; fw_cfg
        in32    0x511
        out32   0xe0, 0x11223344                ; the test device
        out8    0x200b, 1
        store   TESTDEV, 0xffc, 1
        out8    0x3d4, 14                       ; the cursor
        in32    0x3d5
        out8    0xef, 0                         ; the BIOS's stubs
        store   LAPIC, 0x300, 0x4400            ; an NMI

        store   IOAPIC, 0, 0x38
        store   IOAPIC, 0x10, 0x8040
        store   HPET, 0x100, 20 << 9 | 0x4e
        store   HPET, 0x108, 1000
        store   HPET, 0x10, 1
        halt
        fetch   HPET, 0xf0
        store   HPET, 0x20, 1
