%include "tests/fuzz/seeds/image/elf.inc"
        elf     64, 62, 0x100000
