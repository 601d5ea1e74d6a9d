%include "tests/fuzz/seeds/image/elf.inc"
        elf     64, 183, 0x40000000
