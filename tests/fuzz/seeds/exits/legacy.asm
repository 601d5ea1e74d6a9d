%include "tests/fuzz/seeds/exits/steps.inc"

        out8    0x20, 0x11                      ; the PIC
        out8    0x21, 0x20
        out8    0x21, 4
        out8    0x21, 1
        out8    0x21, 0
        out8    0xa1, 0
        out8    0x43, 0x34                      ; the PIT
        out8    0x40, 0
        out8    0x40, 0x10
        out8    0x61, 1
        out8    0x70, 0x0b                      ; the RTC
        out8    0x71, 0x72
        out8    0x3fc, 8                        ; the UART
        out8    0x3f9, 3
        out8    0x3f8, "a"
        pass    24
        halt
        out8    0x20, 0x20
        in32    0x40
        in32    0x70
        in32    0x3f8
        in32    0x4d0
        in32    0x608                           ; ACPI
        out32   0x600, 0
        out8    0x610, 1
        out32   0xcf8, 0x80000810               ; PCI
        in32    0xcfc
        out32   0xcfc, 0xe0100000
        out32   0x74c, 4                        ; the sink
        out32   0x76c, 100                      ; the alarm
