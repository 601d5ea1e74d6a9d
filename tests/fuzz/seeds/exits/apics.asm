%include "tests/fuzz/seeds/exits/steps.inc"

        store   LAPIC, 0xf0, 0x1ff
        store   LAPIC, 0x320, 0x20040
        store   LAPIC, 0x3e0, 3
        store   LAPIC, 0x380, 1000
        store   LAPIC, 0x300, 0x40050
        store   IOAPIC, 0, 0x18
        store   IOAPIC, 0x10, 0x8030
        pass    20
        halt
        fetch   LAPIC, 0x390
        store   LAPIC, 0xb0, 0
        fetch   IOAPIC, 0x10
        fetch   PL011, 0
        store   PL011, 0x30, 1
